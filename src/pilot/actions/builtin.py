"""The actions that need no agent: those of `pilot act`."""

from pilot.actions import apps, expect, keys, look, pointer, shell, text_entry
from pilot.actions.base import Action

DESKTOP_ACTIONS: tuple[type[Action], ...] = (
    pointer.Click,
    pointer.DoubleClick,
    pointer.TripleClick,
    pointer.RightClick,
    pointer.MiddleClick,
    pointer.Hover,
    pointer.DragTo,
    pointer.Scroll,
    text_entry.Type,
    keys.Press,
    keys.HoldKey,
    apps.Open,
    apps.FocusWindow,
    apps.Wait,
    look.Zoom,
    look.Read,
    look.ReadTable,
    look.Screenshot,
    expect.Expect,
    shell.Shell,
)
