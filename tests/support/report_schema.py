"""Builds docs/report.schema.json from the report's types. Run this file to rewrite it."""

import json
from pathlib import Path

import msgspec

from cardgate.audit import OPINION
from cardgate.model.results import SCHEMA_VERSION, Report

PUBLISHED = Path(__file__).parents[2] / "docs/report.schema.json"


def schema():
    built = msgspec.json.schema(Report)
    types, number = built["$defs"], {"type": "number"}
    types["Report"]["properties"]["schema_version"] = {"const": SCHEMA_VERSION}
    types["CheckResult"]["properties"]["details"]["propertyNames"] = {"not": {"pattern": OPINION}}
    types["CheckResult"] |= {
        "if": {"properties": {"outcome": {"const": "unverified"}}},
        "then": {"required": ["reason"], "properties": {"reason": {"minLength": 1}, "measurement": {"type": "null"}}},
        "else": {
            "required": ["measurement", "bound", "threshold"],
            "properties": {"measurement": number, "threshold": number, "bound": {"type": "string"}},
        },
    }
    return json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **built}, indent=2) + "\n"


if __name__ == "__main__":
    PUBLISHED.write_text(schema())
