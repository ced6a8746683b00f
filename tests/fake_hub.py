"""Just enough of the Hub's HTTP interface for the real client to upload, download and stream."""

import base64
import hashlib
import json
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

COMMIT = "c" * 40


class FakeHub(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.files, self.private = {}, {}  # by "org/name"


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, content, status=200):
        body = content if isinstance(content, bytes) else json.dumps(content).encode()
        headers = {"ETag": hashlib.sha1(body).hexdigest(), "X-Repo-Commit": COMMIT}
        if status == 404:
            headers["X-Error-Code"] = "EntryNotFound"
        elif span := re.fullmatch(r"bytes=(\d+)-(\d+)", self.headers.get("Range", "")):
            status, body = 206, body[int(span[1]) : int(span[2]) + 1]
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(b"" if self.command == "HEAD" else body)

    def listing(self, repo):
        return [
            {"type": "file", "path": name, "size": len(content), "oid": COMMIT}
            for name, content in self.server.files[repo].items()
        ]

    def do_GET(self):
        path, hub = unquote(urlsplit(self.path).path), self.server
        if match := re.fullmatch(r"(?:/datasets)?/(\w+/\w+)/resolve/\w+/(.+)", path):
            content = hub.files.get(match[1], {}).get(match[2])
            return self.send({}, 404) if content is None else self.send(content)
        match = re.fullmatch(r"/api/\w+/(\w+/\w+)(/revision/\w+|/tree/\w+)?", path)
        if not match or match[1] not in hub.files:
            return self.send({}, 404)
        if "/tree/" in path:
            return self.send(self.listing(match[1]))
        siblings = [{"rfilename": name} for name in hub.files[match[1]]]
        return self.send({"id": match[1], "sha": COMMIT, "private": hub.private[match[1]], "siblings": siblings})

    do_HEAD = do_GET

    def do_POST(self):
        body, hub = self.rfile.read(int(self.headers["Content-Length"])), self.server
        repo = "/".join(self.path.split("/")[3:5])
        if self.path == "/api/repos/create":
            if "Authorization" not in self.headers:
                return self.send({"error": "Invalid credentials"}, 401)
            request = json.loads(body)
            repo = f"{request['organization']}/{request['name']}"
            if repo in hub.files:
                return self.send({"error": "It exists"}, 409)
            hub.files[repo], hub.private[repo] = {}, request.get("private") or request.get("visibility") == "private"
            return self.send({"url": f"{hub.url}/{repo}"})
        if "/preupload/" in self.path:
            modes = {"uploadMode": "regular", "shouldIgnore": False}
            return self.send({"files": [{"path": file["path"], **modes} for file in json.loads(body)["files"]]})
        if "/commit/" in self.path:
            files = (entry["value"] for entry in map(json.loads, body.splitlines()) if entry["key"] == "file")
            hub.files[repo] |= {file["path"]: base64.b64decode(file["content"]) for file in files}
            return self.send({"commitUrl": f"{hub.url}/{repo}/commit/{COMMIT}", "commitOid": COMMIT})
        return self.send(self.listing(repo) if "/paths-info/" in self.path else {})
