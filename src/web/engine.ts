// The worker: serves each request with a fresh instance of the library. bridge.c is the other side.
import { FORMATS, PROMPTS, unplacedProblem } from "./messages";
import type { FromWorker, Reply, Request, ToWorker } from "./messages";

type Pointer = number;
type Status = number;

interface Bridge {
  memory: WebAssembly.Memory;
  _initialize(): void;
  malloc(size: number): Pointer;
  set(name: Pointer, value: Pointer): void;
  add_player(army: Pointer): void;
  compile(title: Pointer, path: Pointer, text: Pointer, journal: Pointer, seed: bigint, format: number): Status;
  open_log(): void;
  close_log(): void;
  run(): Status;
  odds(): Status;
  open_game(): Status;
  advance(): Status;
  answer(line: Pointer): Status;
  undo(): Status;
  cut(): Status;
  show(everything: boolean): Status;
  describe_game(): void;
}

const OK = 0;
const MOST_OUTPUT = 4 << 20;
const send = (message: FromWorker): void => postMessage(message);

class Instance {
  readonly reply: Reply = { compiled: false, problems: [], params: [], output: "" };
  private readonly bridge: Bridge;
  private readonly decoder = new TextDecoder();

  constructor(
    module: WebAssembly.Module,
    private readonly request: Request,
  ) {
    // The C library's formatting links against these, but Fray never reaches for a file.
    const noSystem = new Proxy({}, { get: () => () => -1 });
    const instance = new WebAssembly.Instance(module, { page: this.imports(), wasi_snapshot_preview1: noSystem });
    this.bridge = instance.exports as unknown as Bridge;
    this.bridge._initialize();
  }

  private bytes(at: Pointer, length?: number): Uint8Array {
    const rest = new Uint8Array(this.bridge.memory.buffer, at >>> 0);
    return rest.subarray(0, length ?? rest.indexOf(0));
  }

  private read(at: Pointer, length?: number): string {
    return new TextDecoder().decode(this.bytes(at, length));
  }

  private store(text: string): Pointer {
    // A NUL would end the text unseen. The library refuses its stand-in, and says where it is.
    const bytes = new TextEncoder().encode(text.normalize().replaceAll("\0", "\uFFFD") + "\0");
    const at = this.bridge.malloc(bytes.length);
    this.bytes(at, bytes.length).set(bytes);
    return at;
  }

  private imports(): WebAssembly.ModuleImports {
    const { reply, request } = this;
    return {
      write: (at: Pointer, length: number) => {
        reply.output += this.decoder.decode(this.bytes(at, length), { stream: true });
      },
      is_full: () => reply.output.length > MOST_OUTPUT,
      load: (path: Pointer) => {
        const text = request.files[this.read(path)];
        return typeof text === "string" ? this.store(text) : 0;
      },
      problem: (file: Pointer, line: number, column: number, length: number, message: Pointer, fix: Pointer) =>
        reply.problems.push({ file: this.read(file), line, column, length, message: this.read(message), fix: this.read(fix) }),
      param: (name: Pointer, value: Pointer, documentation: Pointer) =>
        reply.params.push({ name: this.read(name), value: this.read(value), documentation: this.read(documentation) }),
      progress: (progress: number) => send({ progress }),
      prompt: (kind: number, title: Pointer, aside: Pointer, listsFaces: number, entries: number) => {
        reply.prompt = {
          kind: PROMPTS[kind] ?? "failed",
          title: this.read(title),
          aside: this.read(aside),
          listsFaces: listsFaces !== 0,
          entries,
          options: [],
          amounts: [],
        };
      },
      option: (text: Pointer) => reply.prompt?.options.push(this.read(text)),
      amount: (most: number, fallback: number) => reply.prompt?.amounts.push({ most, fallback }),
      journal: (at: Pointer, length: number) => {
        reply.journal = this.read(at, length);
      },
    };
  }

  private compile(inGame: boolean): boolean {
    const { name, script, settings, seed, players, journal } = this.request.scenario;
    // A game under way has its own settings and players in its journal.
    if (!inGame || !journal) {
      for (const [param, value] of Object.entries(settings)) this.bridge.set(this.store(param), this.store(value));
      for (const army of players.match(/[^,\s][^,]*/g) ?? []) this.bridge.add_player(this.store(army.trim()));
    }
    const status = this.bridge.compile(
      this.store(name),
      this.store(`${name}.fray`),
      this.store(script),
      this.store(inGame ? journal : ""),
      BigInt(seed),
      FORMATS.indexOf(this.request.format),
    );
    return status === OK;
  }

  private play(): void {
    const { bridge } = this;
    const { job } = this.request;
    const logs = job === "game" || job === "game status";
    if (logs) bridge.open_log();
    if (bridge.open_game() !== OK) return;
    if (typeof job === "object") {
      // Whatever was wrong with the old position has been shown already.
      this.reply.problems = [];
      const status = job.kind === "answer" ? bridge.answer(this.store(job.line)) : bridge[job.kind]();
      if (status !== OK) return;
      bridge.advance();
    }
    bridge.describe_game();
    if (job === "game odds") bridge.odds();
    if (job === "game status" || (logs && this.reply.prompt?.kind === "pause")) bridge.show(job === "game status");
    if (logs) bridge.close_log();
  }

  serve(): Reply {
    const { bridge, reply } = this;
    const { job } = this.request;
    const inGame = job !== "check" && job !== "run" && job !== "odds";
    reply.compiled = this.compile(inGame);
    if (!reply.compiled) return reply;
    if (inGame) this.play();
    if (job === "odds") bridge.odds();
    if (job === "run") {
      bridge.open_log();
      bridge.run();
      bridge.close_log();
    }
    if (reply.output.length > MOST_OUTPUT)
      reply.problems.push(unplacedProblem("the log is too long for this page, and was cut short", "The fray command has no such limit."));
    return reply;
  }
}

onmessage = ({ data }: MessageEvent<ToWorker>): void => {
  try {
    send({ reply: new Instance(data.module, data.request).serve() });
  } catch (error) {
    // WebAssembly cannot unwind, so the library traps when it runs out of memory.
    const problem = unplacedProblem(
      `the script needs more memory than this page can give it (${String(error)})`,
      "Look for a list or a text that grows without end, or run it with the fray command.",
    );
    send({ reply: { compiled: false, problems: [problem], params: [], output: "" } });
  }
};
