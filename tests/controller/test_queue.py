import asyncio
from contextlib import asynccontextmanager

from silq_operator.controller.queue import WorkQueue


@asynccontextmanager
async def working(reconcile):
    queue = WorkQueue(reconcile)
    workers = [asyncio.create_task(queue.work()) for _ in range(3)]
    yield queue
    for worker in workers:
        worker.cancel()


async def settle():
    for _ in range(20):
        await asyncio.sleep(0)


async def test_events_during_a_pass_bring_exactly_one_more_and_never_an_overlap():
    passes, release = [], asyncio.Event()

    async def reconcile(namespace, name):
        passes.append(name)
        await release.wait()

    async with working(reconcile) as queue:
        for _ in range(3):
            queue.add(("n", "a"))
            await settle()
        assert passes == ["a"]
        release.set()
        await settle()
        assert passes == ["a", "a"]


async def test_a_failed_pass_and_one_that_asks_for_it_are_repeated_without_an_event():
    results, done = [RuntimeError("the API server is down"), 0.01], asyncio.Event()

    async def reconcile(namespace, name):
        if not results:
            return done.set()
        if isinstance(result := results.pop(0), Exception):
            raise result
        return result

    async with working(reconcile) as queue:
        queue.add(("n", "a"))
        await asyncio.wait_for(done.wait(), 30)
    assert results == []
