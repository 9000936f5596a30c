// fuelsh/deepagents: a session as the backend of LangChain's deepagents.
import {
  BaseSandbox,
  type ExecuteResponse,
  type FileDownloadResponse,
  type FileOperationError,
  type FileUploadResponse,
} from "deepagents";
import { FuelshError, type Result, type Session } from "../library/index.js";
import { inTurn, play } from "./turns.js";

// deepagents pages a file, and cuts a listing, after it has the output.
const FILE_TOOLS_OUTPUT = 16 << 20;

// No mode stops the host's own reads and writes, so a script first tries each on a fork, with the model's rights.
const MAY_READ = ': <"$1"';
const MAY_WRITE = 'mkdir -p -- "${1%/*}/" && : >>"$1"';

function codeOf(error: unknown): FileOperationError {
  if (!(error instanceof FuelshError)) throw error;
  if (/no such file/i.test(error.message)) return "file_not_found";
  if (/is a directory/i.test(error.message)) return "is_directory";
  return /denied|not permitted|read-only/i.test(error.message) ? "permission_denied" : "invalid_path";
}

async function onFork(session: Session, script: string, args: string[] = []): Promise<Result> {
  const fork = session.fork();
  try {
    // Without a user, the new shell would be the first one's, who may be root. No script can change UID.
    fork.resetShell({ user: fork.getVariable("UID") as string });
    const result = await fork.execute(script, { args, limits: { output: FILE_TOOLS_OUTPUT } });
    if (result.trap) throw new FuelshError(result.trap.message); // or half a search would pass for a whole one
    return result;
  } finally {
    fork.dispose();
  }
}

/** Its tools that only read are scripts, which may `exit` and whose output is parsed. So each gets a fork to itself. */
class FileTools extends BaseSandbox {
  readonly id: string = `fuelsh-${crypto.randomUUID()}`;
  protected readonly session: Session;

  constructor(session: Session) {
    super();
    this.session = session;
  }

  async execute(command: string): Promise<ExecuteResponse> {
    const { stdout, status, dropped } = await inTurn(this.session, () => onFork(this.session, command));
    return { output: stdout, exitCode: status, truncated: dropped > 0 };
  }

  uploadFiles(files: [string, Uint8Array][]): Promise<FileUploadResponse[]> {
    const upload = ([path, content]: [string, Uint8Array]) =>
      this.#useFile(path, MAY_WRITE, () => this.session.writeFile(path, content)).then(
        () => ({ path, error: null }),
        (error) => ({ path, error: codeOf(error) }),
      );
    return Promise.all(files.map(upload));
  }

  downloadFiles(paths: string[]): Promise<FileDownloadResponse[]> {
    const download = (path: string): Promise<FileDownloadResponse> =>
      this.#useFile(path, MAY_READ, () => this.session.readFileBytes(path)).then(
        (content) => ({ path, content: content ?? null, error: content ? null : "file_not_found" }),
        (error) => ({ path, content: null, error: codeOf(error) }),
      );
    return Promise.all(paths.map(download));
  }

  #useFile<T>(path: string, trial: string, use: () => T): Promise<T> {
    const { session } = this;
    return inTurn(session, async () => {
      const { status, stderr } = await onFork(session, trial, [path.startsWith("/") ? path : `${session.cwd}/${path}`]);
      if (status !== 0) throw new FuelshError(stderr);
      return session.awaitSources(use);
    });
  }
}

/** For `createDeepAgent({ backend: new SessionBackend(session) })`. Its tool `execute` plays a turn. */
export class SessionBackend extends FileTools {
  readonly #files = new FileTools(this.session);

  override ls: BaseSandbox["ls"] = (...args) => this.#files.ls(...args);
  override read: BaseSandbox["read"] = (...args) => this.#files.read(...args);
  override grep: BaseSandbox["grep"] = (...args) => this.#files.grep(...args);
  override glob: BaseSandbox["glob"] = (...args) => this.#files.glob(...args);

  override async execute(command: string): Promise<ExecuteResponse> {
    const { text, status, dropped } = await play(this.session, command);
    return { output: text ?? "", exitCode: status, truncated: dropped > 0 };
  }
}
