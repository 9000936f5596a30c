python3 - <<'END'
import queue, threading, time

total, lock, jobs = 0, threading.Lock(), queue.Queue(4)
def work():
    global total
    while (number := jobs.get()) is not None:
        with lock:
            total += number
workers = [threading.Thread(target=work) for _ in range(8)]
for worker in workers: worker.start()
for number in [*range(1000), *[None] * 8]: jobs.put(number)
for worker in workers: worker.join()
print(total)

done = False
def finish():
    global done
    time.sleep(0.01)
    done = True
threading.Thread(target=finish).start()
while not done: pass

def deep(n): return n and eval("deep(n - 1)") + 1
thread = threading.Thread(target=lambda: print(deep(300)))
thread.start(); thread.join()
threading.Thread(target=lambda: any(False for _ in iter(int, 1)), daemon=True).start()
print(threading.Event().wait(0.01))
END
