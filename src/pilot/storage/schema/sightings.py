"""The tables of what grounding has learned."""

FORMAT_3: tuple[str, ...] = ()
