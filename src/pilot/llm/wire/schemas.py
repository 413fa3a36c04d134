"""Tool schemas in the part of JSON Schema that every provider accepts."""

from __future__ import annotations

from typing import Any

from pydantic_ai.profiles import JsonSchemaTransformer

_STANDARD_KEYWORDS = frozenset({
    "$defs", "$ref", "type", "enum", "const", "title", "description", "default", "examples", "anyOf", "oneOf", "allOf",
    "not", "properties", "required", "additionalProperties", "patternProperties", "propertyNames", "minProperties",
    "maxProperties", "items", "prefixItems", "minItems", "maxItems", "uniqueItems", "minLength", "maxLength",
    "pattern", "format", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf",
})  # fmt: skip


def portable_schema(schema: dict[str, Any]) -> dict[str, Any]:
    return _Portable({"type": "object", "properties": {}, **schema}).walk()


class _Portable(JsonSchemaTransformer):
    def transform(self, schema: dict[str, Any]) -> dict[str, Any]:
        # Claude 5.6 rejects other keywords, such as the discriminator that pydantic adds to a tagged union.
        kept = {keyword: value for keyword, value in schema.items() if keyword in _STANDARD_KEYWORDS}
        # OpenAI and Gemini reject an array without items, which is how pydantic writes a tuple.
        if kept.get("type") == "array" and "items" not in kept:
            members = kept.get("prefixItems", [])
            alike = members and all(member == members[0] for member in members)
            kept["items"] = kept.pop("prefixItems")[0] if alike else {}
        return kept
