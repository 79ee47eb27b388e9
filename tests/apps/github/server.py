"""A GitHub Enterprise Server on loopback: comments and pull requests as documented, and git over HTTP."""

import base64
import json
import os
import re
import subprocess
import threading
from collections import defaultdict
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

TOKEN = "ghs_OnlyThisTestServerKnowsIt"
BASIC = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
REPOSITORY = "acme/shop"
NUMBER = 7
FORK = {"full_name": "visitor/shop", "owner": {"login": "visitor"}}
WORKFLOW_BOT = {"login": "github-actions[bot]", "type": "Bot"}
FORBIDDEN = {"message": "Resource not accessible by integration"}
# Faults: hang up after doing what was asked, or before.
LOSE_REPLY, HANG_UP = "lose the reply", "hang up"


class Reply(NamedTuple):
    status: int
    body: object = None
    headers: tuple = ()


class Seen(NamedTuple):
    method: str
    path: str
    authorization: list


class GitHub(ThreadingHTTPServer):
    def __init__(self, git_folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.git_folder = git_folder
        self.user = WORKFLOW_BOT
        self.may_write = True
        self.is_public = False
        self.threads = defaultdict(list)
        self.comments = self.threads[NUMBER]
        self.seen = []
        self.other_pulls = []
        self.edits = {}  # to what the API says of our pull request
        # For each method, and for "fetch", what befalls the next requests. None lets one through.
        self.faults = {"GET": [], "POST": [], "PATCH": [], "fetch": []}

    def add_comment(self, body, user, number=NUMBER):
        thread = self.threads[number]
        thread.append({"id": 1000 * number + len(thread), "user": user, "body": body})
        return thread[-1]

    @property
    def api_requests(self):
        return [seen for seen in self.seen if seen.path.startswith("/api/")]

    @property
    def writes(self):
        return [seen.method for seen in self.api_requests if seen.method != "GET" and "/issues/" in seen.path]

    def pulls(self):
        """Ours is at whatever its ref names."""
        asked = ["git", "-C", self.git_folder, "rev-parse", f"refs/pull/{NUMBER}/head", "main"]
        head, base = subprocess.check_output(asked, env={"PATH": os.environ["PATH"]}, text=True).split()
        ours = {
            "number": NUMBER,
            "state": "open",
            "head": {"sha": head, "ref": "topic", "label": "visitor:topic", "repo": FORK},
            "base": {"sha": base, "ref": "main"},
        }
        return [*self.other_pulls, ours | self.edits]

    def page(self, items, path, query):
        size, page = min(int(query.get("per_page", [30])[0]), 100), int(query.get("page", [1])[0])
        filters = urlencode({name: value for name, [value] in query.items() if name != "page"})
        link = f"{self.url}{path.replace(f'repos/{REPOSITORY}', 'repositories/1')}?{filters}&page="
        links = [f'<{link}{page - 1}>; rel="prev"'] * (page > 1)
        links += [f'<{link}{page + 1}>; rel="next"'] * (page * size < len(items))
        headers = (("Link", ", ".join(links)),) if links else ()
        return Reply(200, items[(page - 1) * size : page * size], headers)

    def write(self, comment_id, body, number=NUMBER):
        if not self.may_write:
            return Reply(403, FORBIDDEN, (("X-RateLimit-Remaining", "999"),))
        if len(body) > 65_536:
            return Reply(422, {"message": "Validation Failed"})
        if comment_id is None:
            return Reply(201, self.add_comment(body, self.user, number))
        for comment in self.comments:
            if comment["id"] == comment_id:
                comment["body"] = body
                return Reply(200, comment)
        return Reply(404, {"message": "Not Found"})

    def api(self, method, url, headers, content):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            return Reply(401, {"message": "Bad credentials"})
        if headers["X-GitHub-Api-Version"] != "2022-11-28":
            return Reply(400, {"message": "Unsupported version"})
        route, query = f"{method} {url.path}", parse_qs(url.query)
        issues, pulls = (f"/api/v3/(?:repos/{REPOSITORY}|repositories/1)/{x}" for x in ("issues", "pulls"))
        if route == "GET /api/v3/user":
            return Reply(200, self.user) if self.user["type"] == "User" else Reply(403, FORBIDDEN)
        if route == "POST /api/graphql":
            return Reply(200, {"data": {"viewer": {"login": self.user["login"]}}})
        if re.fullmatch(f"GET {pulls}", route):
            listed = [pull for pull in self.pulls() if [pull["state"]] == query.get("state", ["open"])]
            listed = [pull for pull in listed if query.get("head") in (None, [pull["head"]["label"]])]
            return self.page(listed, url.path, query)
        if one := re.fullmatch(rf"GET {pulls}/(\d+)", route):
            return Reply(200, next(pull for pull in self.pulls() if pull["number"] == int(one[1])))
        if thread := re.fullmatch(rf"GET {issues}/(\d+)/comments", route):
            return self.page(self.threads[int(thread[1])], url.path, query)
        if thread := re.fullmatch(rf"POST {issues}/(\d+)/comments", route):
            return self.write(None, json.loads(content)["body"], int(thread[1]))
        if edit := re.fullmatch(rf"PATCH {issues}/comments/(\d+)", route):
            return self.write(int(edit[1]), json.loads(content)["body"])
        return Reply(404, {"message": "Not Found"})

    def git(self, method, url, headers, content):
        given = [value.split()[-1] for value in headers.get_all("Authorization", [])]
        if len(given) > 1:
            return Reply(400, b"Duplicate header")
        if given != [BASIC] and not self.is_public:
            return Reply(401, b"", (("WWW-Authenticate", 'Basic realm="GitHub"'),))
        request = {
            "GIT_PROJECT_ROOT": str(self.git_folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_CONFIG_PARAMETERS": "'uploadpack.allowFilter=true' 'uploadpack.allowAnySHA1InWant=true'",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
            "PATH": os.environ["PATH"],
            "PATH_INFO": url.path.removeprefix(f"/{REPOSITORY}"),
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": method,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=content, env=request, capture_output=True)
        head, _, body = output.stdout.partition(b"\r\n\r\n")
        fields = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return Reply(int(fields.pop("Status", "200")[:3]), body, tuple(fields.items()))


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        github, url = self.server, urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        github.seen.append(Seen(self.command, url.path, self.headers.get_all("Authorization", [])))
        is_api = url.path.startswith("/api/")
        kind = self.command if is_api else "fetch" if url.path.endswith("/info/refs") else None
        fault = github.faults[kind].pop(0) if github.faults.get(kind) else None
        serve = github.api if is_api else github.git
        reply = serve(self.command, url, self.headers, content) if fault in (None, LOSE_REPLY) else fault
        if fault in (LOSE_REPLY, HANG_UP):
            return
        body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
        self.send_response(reply.status)
        for name, value in (*reply.headers, ("Content-Length", len(body))):
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PATCH = answer

    def log_message(self, *_):
        pass


@contextmanager
def serving(git_folder):
    with GitHub(git_folder) as github:
        threading.Thread(target=github.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield github
        finally:
            github.shutdown()
