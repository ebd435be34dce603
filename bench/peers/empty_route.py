"""The floor for a durable key: a FastAPI route that appends its body to a file and syncs it."""

import os
import sys

import uvicorn
from fastapi import FastAPI, Request, Response

app = FastAPI()
log = os.open(sys.argv[1], os.O_WRONLY | os.O_CREAT | os.O_APPEND)


@app.post("/act")
async def act(request: Request) -> Response:
    os.write(log, await request.body())
    os.fdatasync(log)
    return Response(b"{}")


uvicorn.run(app, port=int(sys.argv[2]), log_level="error", access_log=False, timeout_keep_alive=86_400)
