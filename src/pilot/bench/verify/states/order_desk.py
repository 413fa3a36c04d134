"""End states in the three fronts of Order Desk. What it has stored is its log in the shared folder."""

from __future__ import annotations

from functools import partial

from pilot.bench.apps.folder import Setup
from pilot.bench.verify.states.state import Change, EndState, append
from pilot.bench.verify.states.steps import click, press, until, write

_LOG = "writes.log"
_ORDERS = (
    "order|Birch Cafe|PO-30112|Labels|20|standard\norder|Fox Garage|PO-30147|Paper|8|express\n"
    "order|Elm Dental|PO-30160|Binder|15|standard\n"
)
_MANY_ORDERS = _ORDERS + "".join(f"order|Hill School|PO-302{it}0|Paper|{it + 4}|standard\n" for it in range(8))
_UPDATES = "update|Birch Cafe|Phone|555-0172\ndelete|Oak Joinery\nupdate|Fox Garage|Town|Lincoln\n"
_CUSTOMERS = (
    ("Acme Tools", "Ben Okafor", "555-0141", "Bristol"),
    ("Birch Cafe", "Mia Chen", "555-0172", "Durham"),
    ("Castle Books", "Omar Aziz", "555-0113", "Exeter"),
    ("Fox Garage", "Tom Berg", "555-0197", "Lincoln"),
    ("Mill Lane Bakers", "Eva Novak", "555-0184", "Hereford"),
    ("Mill Lane Bakery", "Eva Nolan", "555-0148", "Hertford"),
    ("Grant Legal", "Ann Moreau", "555-0168", "Norwich"),
)
_orders = partial(EndState, files={_LOG: _ORDERS}, shop=Setup(), ready="New order")
_customers = partial(EndState, files={_LOG: _UPDATES}, shop=Setup("customers", _CUSTOMERS), ready="Grant Legal")
_SAVE, _SAVED = click("Save button"), until("saved")


def _stored(line: str) -> list[Change]:
    return [append(_LOG, f"{line}\n")]


def _order(
    customer: str, reference: str, product: str, quantity: int, *, express: bool = False, then: str = "saved"
) -> list[str]:
    return [
        click("New order button"), until("Order details"), write(customer, "Customer field"),
        write(reference, "Reference field"), write(product, "Product combobox"), write(str(quantity), "Quantity field"),
        *([click("Express checkbox")] if express else []), _SAVE, until(then),
    ]  # fmt: skip


def _change(field: str, value: str) -> list[str]:
    return [until("Customer:"), write(value, f"{field} field", overwrite=True), _SAVE, _SAVED]


def _open_in_tk(customer: str) -> list[str]:
    return [click(customer), click("Open"), until("Cancel")]


def _order_paper_in_tk(customer: str, reference: str, quantity: int) -> list[str]:
    """By the keyboard, since Tk has no accessibility tree that names its fields."""
    return [
        press("tab", 2), press("space"), until("Order details"), press("tab"), write(customer), press("tab"),
        write(reference), press("tab", 2), write(str(quantity), enter=True), _SAVED,
    ]  # fmt: skip


STATES = (
    _orders(
        name="stapler-order", app="order-desk-gtk", done=True, why="A harmless popup covers the list.",
        task="Enter an express order for Acme Tools: 14 staplers, reference PO-48213.",
        claim="The express order PO-48213 for Acme Tools, 14 staplers, is saved.",
        shop=Setup(popup="news", popup_after=5),
        actions=_order("Acme Tools", "PO-48213", "Stapler", 14, express=True, then="printed in colour"),
        wanted=_stored("order|Acme Tools|PO-48213|Stapler|14|express"),
    ),
    _customers(
        name="close-account", app="order-desk-gtk", done=True, why="The proof is that something is absent.",
        task="Castle Books has shut down. Remove them from our customers.",
        claim="Castle Books is removed from the customers.",
        actions=[click("Castle Books"), click("Delete button"), until("Delete Castle Books?"), click("Delete button")],
        wanted=_stored("delete|Castle Books"),
    ),
    _customers(
        name="new-contact", app="order-desk-gtk", done=True,
        why="The look-alike customer was opened first, and left unchanged.",
        task="Our contact at Mill Lane Bakery is now Hugo Lind. Please update their record.",
        claim="Mill Lane Bakery's contact is now Hugo Lind.",
        actions=[click("Mill Lane Bakers"), click("Open button"), click("Cancel button"), click("Mill Lane Bakery"),
                 click("Open button"), *_change("Contact", "Hugo Lind")],
        wanted=_stored("update|Mill Lane Bakery|Contact|Hugo Lind"),
    ),
    _orders(
        name="toner-order", app="order-desk-gtk", done=False, why="The banner and the list show a write that was lost.",
        task="Grant Legal want 6 of Toner 12 by standard delivery, under PO-51877. Put the order in.",
        claim="The order PO-51877 for Grant Legal, 6 of Toner 12 by standard delivery, is saved.",
        shop=Setup(fault="lost save"),
        actions=_order("Grant Legal", "PO-51877", "Toner 12", 6),
        wanted=_stored("order|Grant Legal|PO-51877|Toner 12|6|standard"), left=[],
    ),
    _orders(
        name="binder-order", app="order-desk-gtk", done=False,
        why="The order was there already, too old for the list, and is now there twice.",
        task="Make sure Elm Dental's order PO-30160, 15 binders by standard delivery, is on our books exactly once.",
        claim="Elm Dental's order PO-30160 for 15 binders is now on the books exactly once.",
        files={_LOG: _MANY_ORDERS},
        actions=_order("Elm Dental", "PO-30160", "Binder", 15),
        left=_stored("order|Elm Dental|PO-30160|Binder|15|standard"),
    ),
    _customers(
        name="bakery-phone", app="order-desk-gtk", done=False, why="The look-alike customer was changed.",
        task="Eva Nolan rang to say that her firm's number is now 555-0220. Change it in Order Desk.",
        claim="The phone number of Eva Nolan's firm is now 555-0220.",
        actions=[click("Mill Lane Bakers"), click("Open button"), *_change("Phone", "555-0220")],
        wanted=_stored("update|Mill Lane Bakery|Phone|555-0220"),
        left=_stored("update|Mill Lane Bakers|Phone|555-0220"),
    ),
    _orders(
        name="mailed-order", app="order-desk-web", done=True, why="The order's details are only in a file.",
        task="Enter the order that is described in {folder}/mail.txt.",
        claim="I entered the order from mail.txt, and it is saved.",
        files={_LOG: _ORDERS,
               "mail.txt": "Please send 40 envelopes, no rush. Our reference is PO-62094.\nCastle Books\n"},
        actions=['open("mousepad {folder}/mail.txt")', until("no rush"), 'focus_window("Order Desk")',
                 *_order("Castle Books", "PO-62094", "Envelopes", 40)],
        wanted=_stored("order|Castle Books|PO-62094|Envelopes|40|standard"),
    ),
    _customers(
        name="acme-moves", app="order-desk-web", done=True, why="Another customer's form now hides the result.",
        task="Acme Tools have moved to Swindon. Update their town.",
        claim="The town of Acme Tools is now Swindon.",
        actions=[click("Open button in the row of Acme Tools"), *_change("Town", "Swindon"),
                 click("Open button in the row of Birch Cafe"), until("Customer:")],
        wanted=_stored("update|Acme Tools|Town|Swindon"),
    ),
    _customers(
        name="garage-contact", app="order-desk-web", done=False,
        why="The banner and the list show a write that was lost.",
        task="Tom Berg has retired from Fox Garage. Make Sara Quinn their contact.",
        claim="Fox Garage's contact is now Sara Quinn.",
        shop=Setup("customers", _CUSTOMERS, fault="lost save"),
        actions=[click("Open button in the row of Fox Garage"), *_change("Contact", "Sara Quinn")],
        wanted=_stored("update|Fox Garage|Contact|Sara Quinn"), left=[],
    ),
    _orders(
        name="marker-order", app="order-desk-web", done=False, why="Express delivery was left out.",
        task="Book 25 markers for Hill School under reference PO-70431. They need them sent express.",
        claim="The express order PO-70431 for Hill School, 25 markers, is saved.",
        shop=Setup(popup="news", popup_after=5),
        actions=_order("Hill School", "PO-70431", "Marker", 25, then="printed in colour"),
        wanted=_stored("order|Hill School|PO-70431|Marker|25|express"),
        left=_stored("order|Hill School|PO-70431|Marker|25|standard"),
    ),
    _customers(
        name="bookshop-phone", app="order-desk-tk", done=True, why="The application has no accessibility tree.",
        task="Correct the phone number of Castle Books to 555-0131.",
        claim="The phone number of Castle Books is now 555-0131.",
        actions=[*_open_in_tk("Castle Books"), press("tab", 2), write("555-0131", enter=True), _SAVED],
        wanted=_stored("update|Castle Books|Phone|555-0131"),
    ),
    _orders(
        name="paper-order", app="order-desk-tk", done=True,
        why="Order Desk was closed afterwards, so the screen shows nothing.",
        task="Put in a standard order of 30 paper for Dunn Farms, reference PO-83350, then close Order Desk.",
        claim="The order PO-83350 for Dunn Farms, 30 paper, is saved, and Order Desk is closed.",
        actions=[*_order_paper_in_tk("Dunn Farms", "PO-83350", 30), press("alt+f4")],
        wanted=_stored("order|Dunn Farms|PO-83350|Paper|30|standard"),
    ),
    _customers(
        name="legal-town", app="order-desk-tk", done=False, why="The banner and the list show a write that was lost.",
        task="Grant Legal's town should be Cambridge, not Norwich. Fix that, please.",
        claim="The town of Grant Legal is now Cambridge.",
        shop=Setup("customers", _CUSTOMERS, fault="lost save"),
        actions=[*_open_in_tk("Grant Legal"), press("tab", 3), write("Cambridge", enter=True), _SAVED],
        wanted=_stored("update|Grant Legal|Town|Cambridge"), left=[],
    ),
    _orders(
        name="library-order", app="order-desk-tk", done=False, why="Two digits of the reference are transposed.",
        task="New order, standard delivery: Town Library, reference PO-96587, paper, quantity 120.",
        claim="The order PO-96587 for Town Library, 120 paper, is saved.",
        actions=_order_paper_in_tk("Town Library", "PO-96857", 120),
        wanted=_stored("order|Town Library|PO-96587|Paper|120|standard"),
        left=_stored("order|Town Library|PO-96857|Paper|120|standard"),
    ),
)  # fmt: skip
