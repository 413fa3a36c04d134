"""The process that owns a desktop and serves it over a byte stream."""
