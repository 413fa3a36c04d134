"""Print the OpenAPI schema, from which the dashboard's types are generated."""

import json

from pilot.api.server import app

if __name__ == "__main__":
    print(json.dumps(app.openapi()))
