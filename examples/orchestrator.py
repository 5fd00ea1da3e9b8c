"""An orchestrator with three workers, over HTTP and with the standard library only. It needs a running `countersign up`:

    COUNTERSIGN_URL=<url> COUNTERSIGN_TOKEN=<admin_token> python3 examples/orchestrator.py
"""
import json
import os
import threading
import urllib.error
import urllib.request
import uuid
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

URL, ADMIN = os.environ["COUNTERSIGN_URL"], os.environ["COUNTERSIGN_TOKEN"]
RUN = uuid.uuid4().hex[:8]


def call(token, path, body=None):
    """A POST if there is a body, else a GET. The answer is None for 204."""
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(f"{URL}/v1{path}", data, {"Authorization": f"Bearer {token}"})
    try:
        with urllib.request.urlopen(request) as response:
            return None if response.status == 204 else json.load(response)
    except urllib.error.HTTPError as error:
        raise RuntimeError("{code}: {detail}".format(**json.load(error))) from None


# The world that the workers act on: a service answers 200 once it has really been deployed.
deployed = set()


class World(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200 if self.path[1:] in deployed else 503)
        self.end_headers()

    def log_message(self, *_):
        pass


world = ThreadingHTTPServer(("127.0.0.1", 0), World)
threading.Thread(target=world.serve_forever, daemon=True).start()


def deploy(name, **terms):
    step = {"type": "http", "command": f"http://127.0.0.1:{world.server_port}/{name}"}
    contract = {"title": name, "acceptance_criteria": [f"The {name} answers"], "verification_steps": [step]}
    return {"key": name, "labels": [RUN], **contract, **terms}


def hire(name):
    return call(ADMIN, "/actors", {"name": f"{name}-{RUN}", "roles": ["worker"]})["token"]


def work(name):
    token = hire(name)
    while call(token, f"/rollup?plan={RUN}")["verified"] < len(plan):
        # Work that may outlast its lease sends POST /tasks/ID/heartbeat as it goes.
        task = call(token, "/assignments", {"labels": [RUN], "lease": "5m", "wait": 1})
        if task:
            deployed.add(task["title"])
            task = call(token, f"/tasks/{task['id']}/claims", {"summary": "Deployed.", "wait": 60})
            print(f"{task['title']}: {task['status']}, by {name}\n", end="")


plan = [deploy("database", priority=1), deploy("cache"), deploy("api", depends_on=["database", "cache"])]
call(ADMIN, "/plans", {"name": RUN, "tasks": plan})

# This worker takes the most urgent task and is never heard of again. Its lease lapses, and another gets the task.
lost = call(hire("doomed"), "/assignments", {"labels": [RUN], "lease": 1})
print(f"{lost['title']}: taken by a worker that dies")

with ThreadPoolExecutor() as pool:
    list(pool.map(work, ["ada", "bo"]))
print("{verified} of {total} verified".format(**call(ADMIN, f"/rollup?plan={RUN}")))
