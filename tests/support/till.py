"""The till of tests/playbooks/apps in a named sandbox, and a model that works it."""

import json
import re
import shutil
import uuid
from pathlib import Path

from pilot import ScriptedModel
from pilot.actions.launching import open_application
from tests.support.pilots import does
from tests.support.witness import SYSTEM_PYTHON, eventually

APP = Path(__file__).parents[1] / "playbooks/apps/till.py"
IMPATIENT = {"playbooks.step_timeout": 1.5, "execution.effect_timeout": 1.5}


class Till:
    def __init__(self, place):
        self.place = place
        self.log = place.share / "till.log"
        self.check = f'grep -q "^paid|{{payee}}|{{amount}}" {self.log}'
        self._is_open = False

    async def arrange(self, **setup):
        """Draw it anew, with nothing written."""
        share, desktop, serial = self.place.share, self.place.desktop, uuid.uuid4().hex
        self.log.write_text("")
        (share / "draft").write_text(json.dumps(setup | {"serial": serial}))
        (share / "draft").replace(share / "till.json")
        if not self._is_open:
            await open_application(desktop, [SYSTEM_PYTHON, str(shutil.copy(APP, share)), str(share)], 60)
            self._is_open = True
        await eventually(lambda: (share / "till.ready").exists() and (share / "till.ready").read_text() == serial)
        await desktop.settle(await desktop.change_mark(), 0.1, 3)

    def writes(self):
        return self.log.read_text().splitlines()

    def pilot(self, *replies, impatient=False, **arguments):
        """Each reply is a list of actions. With none, any call of the model is an error."""
        model = arguments.pop("model", None) or ScriptedModel([does(*actions) for actions in replies])
        return self.place.pilot(model=model, settings=IMPATIENT if impatient else None, **arguments)


def paying(payee, amount, *more):
    fields = [f'type("{payee}", description="Payee field")', f'type("{amount}", description="Amount field")']
    return [*fields, *more, 'click("Save button")']


def cashier():
    """A model that does whichever payment it is asked for, in one reply."""

    def respond(request):
        amount, payee = re.search(r"Task: Pay (\S+) to (\w+)", request.messages[0].text).groups()
        urgent = ['click("Urgent checkbox")'] * ("Urgent: yes" in request.messages[0].text)
        return does(*paying(payee, amount, *urgent), "done()")

    return ScriptedModel(respond)
