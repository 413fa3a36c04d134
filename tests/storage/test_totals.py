from pilot.core.events import ActionFinished, Decided, Noticed
from pilot.storage.totals import Totals
from tests.support.events import called


def added(*events):
    totals = Totals()
    for event in events:
        totals(event)
    return totals


def test_calls_tokens_and_cost_add_up():
    assert added(called(0.25), called(0.5)) == Totals(
        model_calls=2, input_tokens=2000, output_tokens=100, cost_usd=0.75
    )


def test_no_calls_cost_nothing_and_one_unknown_price_makes_the_cost_unknown():
    assert added().cost_usd == 0.0
    assert added(called(0.25), called(None), called(0.5)).cost_usd is None


def test_a_step_counts_once_it_has_a_decision():
    assert added(Decided(step=3, observation="o"), Noticed(step=4, text="waiting")).steps == 3


def test_a_later_output_replaces_one_of_the_same_name():
    reads = [
        ActionFinished(name="read", text="", outcome="confirmed", outputs=it) for it in [{"a": 1, "b": 2}, {"a": 3}]
    ]
    assert added(*reads).outputs == {"a": 3, "b": 2}
