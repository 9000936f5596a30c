"""Keeps a process's sockets on 127.0.0.1. As a program, it is a Dask worker: loopback.py SCHEDULER FOLDER"""
import asyncio
import sys

LOOPBACK = "127.0.0.1"


def refuse_other_addresses(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.sendto") and arguments[1][0] != LOOPBACK:
        raise RuntimeError(f"{event} {arguments[1]}")


async def work(scheduler, folder):
    import distributed

    async with distributed.Worker(
        scheduler, host=LOOPBACK, nthreads=1, dashboard=False, dashboard_address=f"{LOOPBACK}:0", local_directory=folder
    ) as worker:
        await worker.finished()


if __name__ == "__main__":
    sys.addaudithook(refuse_other_addresses)
    asyncio.run(work(*sys.argv[1:]))
