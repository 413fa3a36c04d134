"""The settings of memory."""

from __future__ import annotations

from pydantic import Field, PositiveInt

from pilot.core.settings.section import Section


class MemorySettings(Section):
    recall: bool = True
    """Give the model the outline of a similar verified run, and warnings about what keeps failing."""
    embeddings: bool = True
    """Search by meaning as well as by words, where the embeddings extra is installed."""
    embedding_model: str = Field(default="Xenova/all-MiniLM-L6-v2", min_length=1)
    """A Hugging Face repository, which is downloaded once, or the path of a folder that holds its files."""
    keep_days: float | None = Field(default=None, gt=0, le=36_500)
    """Runs that are older than this are deleted whenever a run ends, with all that was learned from them."""
    keep_runs: PositiveInt | None = None
    """The number of newest runs to keep. With keep_days, a run stays if either one spares it."""
