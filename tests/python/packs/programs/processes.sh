python3 - <<'END'
import asyncio, concurrent.futures, multiprocessing, os, shutil, signal, subprocess, sys, time
sys.stdout.reconfigure(line_buffering=True)

first = subprocess.Popen(["seq", "200000"], stdout=subprocess.PIPE)
print(subprocess.run(["tail", "-1"], stdin=first.stdout, capture_output=True).stdout, first.wait())
print(len(subprocess.run(["cat"], input=b"x" * 1000000, capture_output=True).stdout))
print(subprocess.run("echo $A; pwd; echo e >&2", shell=True, env={"A": "1"}, cwd="/tmp", capture_output=True))
print(subprocess.run(["sh", "-c", "kill -TERM $$"]).returncode, os.popen("echo hi").read(), shutil.which("sort"))
try:
    subprocess.run(["sleep", "30"], timeout=0.1)
except subprocess.TimeoutExpired as error:
    print(error.cmd)
try:
    subprocess.run(["./missing"])
except FileNotFoundError as error:
    print(error)

reader, writer = os.pipe()
value = [1]
if (pid := os.fork()) == 0:
    value[0] = 2
    os.write(writer, b"from the child")
    os._exit(3)
print(os.read(reader, 100), os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]), value)

with multiprocessing.Pool(2) as pool:
    print(pool.map(abs, range(-3, 3)))
with concurrent.futures.ProcessPoolExecutor(2) as pool:
    print(list(pool.map(pow, [2, 3], [5, 2])))

async def main():
    child = await asyncio.create_subprocess_exec("tr", "a-z", "A-Z", stdin=-1, stdout=-1)
    print(await child.communicate(b"abc"), await asyncio.to_thread(abs, -1))
asyncio.run(main())

def ring(number, frame):
    raise TimeoutError
signal.signal(signal.SIGALRM, ring)
for wait in (lambda: time.sleep(30), lambda: any(False for _ in iter(int, 1))):
    signal.setitimer(signal.ITIMER_REAL, 0.05)
    try:
        wait()
    except TimeoutError:
        print("rang")
os.execvp("echo", ["echo", "replaced"])
END
timeout 0.2 python3 -c 'while True: pass'; echo $?
timeout -s INT 1 python3 -c 'import time
try: time.sleep(30)
except KeyboardInterrupt: print("interrupted")'; echo $?
python3 -c 'while True: print("y")' 2>/dev/null | head -1
python3 -c 'import os; os.abort()'; echo $?
