"""Stands in for your service: it names the team that should answer a message."""

import json
import os
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

TEAMS = {"refund": "billing", "invoice": "billing", "crash": "technical"}


class Triage(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        teams = [team for word, team in TEAMS.items() if word in request["message"]]
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"team": teams[0] if teams else "other"}).encode())


ThreadingHTTPServer(("127.0.0.1", int(os.environ["PORT"])), Triage).serve_forever()
