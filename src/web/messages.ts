// What passes between the page and a worker. A request is complete in itself, so a worker can be dropped at any time.

// In the order of FrayFormat and FrayPromptKind.
export const FORMATS = ["text", "markdown", "html"] as const;
export const PROMPTS = ["roll", "question", "pause", "end", "failed", "difference"] as const;

export type Format = (typeof FORMATS)[number];
export type Move = { kind: "answer"; line: string } | { kind: "undo" } | { kind: "cut" };

/** A script with all that the visitor has set beside it. */
export interface Scenario {
  name: string;
  script: string;
  settings: Record<string, string>;
  seed: string;
  players: string;
  journal: string;
}

export interface Request {
  job: "check" | "run" | "odds" | "game" | "game status" | "game odds" | Move;
  scenario: Scenario;
  format: Format;
  /** What the script may `use`, by file name. */
  files: Record<string, string>;
}

export interface Problem {
  file: string;
  line: number;
  column: number;
  length: number;
  message: string;
  fix: string;
}

export interface Param {
  name: string;
  value: string;
  documentation: string;
}

export interface Prompt {
  kind: (typeof PROMPTS)[number];
  title: string;
  // The dice in words, or the army whose choice it is.
  aside: string;
  listsFaces: boolean;
  entries: number;
  options: string[];
  // For `allot`, one for each option. Otherwise it is empty.
  amounts: { most: number; fallback: number }[];
}

export interface Reply {
  compiled: boolean;
  problems: Problem[];
  params: Param[];
  output: string;
  prompt?: Prompt;
  journal?: string;
}

export type ToWorker = { module: WebAssembly.Module; request: Request };
export type FromWorker = { progress: number } | { reply: Reply };

export function unplacedProblem(message: string, fix: string): Problem {
  return { file: "", line: 0, column: 0, length: 0, message, fix };
}
