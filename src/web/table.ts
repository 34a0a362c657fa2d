// The controls for one prompt of a game: buttons and inputs that suit a phone at the table.
import { button, make } from "./dom";
import type { Move, Prompt } from "./messages";

type MakeMove = (move: Move) => void;

const answer = (line: string): Move => ({ kind: "answer", line });
const row = (...children: Node[]): HTMLElement => make("div", { className: "row" }, ...children);

function lineForm(input: HTMLInputElement, move: MakeMove, ...buttons: Node[]): HTMLElement {
  Object.assign(input, { id: "line", autocomplete: "off", autocapitalize: "off", spellcheck: false });
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    move(answer(input.value));
  };
  return make("form", { className: "row", onsubmit }, input, ...buttons);
}

// A phone's own number pad has no space bar to part the faces with, and would cover the log.
function rollControls(prompt: Prompt, move: MakeMove): Node[] {
  const placeholder = prompt.listsFaces ? "Each face" : "Your roll";
  const input = make("input", { inputMode: "none", placeholder, ariaLabel: placeholder });
  const keys = [
    ...[..."1234567890"].map((digit) => button(digit, () => (input.value += digit))),
    button("next die", () => (input.value += " ")),
    button("erase", () => (input.value = input.value.slice(0, -1))),
  ];
  for (const key of keys) key.tabIndex = -1;
  return [
    lineForm(input, move, make("button", { className: "primary" }, "Enter"), button("Let Fray roll", () => move(answer("")))),
    make("div", { className: "keypad" }, ...keys),
  ];
}

function optionButtons({ options }: Prompt, move: MakeMove): Node[] {
  // As at the command's prompt, options that are all numbers are chosen by value, and others by position.
  const byValue = options.every((option) => /^-?\d+$/.test(option));
  return [row(...options.map((option, index) => button(option, () => move(answer(byValue ? option : `${index + 1}`)), "primary")))];
}

// A box for each option, filled in with the default. The library checks that they add up.
function amountControls({ options, amounts }: Prompt, move: MakeMove): Node[] {
  const boxes = amounts.map(({ fallback }) => make("input", { inputMode: "numeric", value: `${fallback}`, size: 4 }));
  const labels = boxes.map((box, index) => make("label", {}, `${options[index]} (of ${amounts[index]?.most}) `, box));
  const total = amounts.reduce((sum, { fallback }) => sum + fallback, 0);
  const onsubmit = (event: Event): void => {
    event.preventDefault();
    move(answer(boxes.map((box) => box.value.trim() || "0").join(" ")));
  };
  return [make("form", { className: "row amounts", onsubmit }, ...labels, make("button", { className: "primary" }, `Take these ${total}`))];
}

function statementControls(move: MakeMove, kind: string, example: string, onward: string): Node[] {
  const input = make("input", { placeholder: example, ariaLabel: kind });
  const add = make("button", {}, `Add ${kind.toLowerCase()}`);
  return [lineForm(input, move, add), row(button(onward, () => move(answer("")), "primary"))];
}

export function controlsFor(prompt: Prompt, move: MakeMove): Node[] {
  const heading = (text: string, aside = ""): Node => make("p", { id: "prompt" }, make("strong", {}, text), ` ${aside}`);
  switch (prompt.kind) {
    case "roll":
      return [heading(prompt.title, prompt.aside), ...rollControls(prompt, move)];
    case "question":
      return [heading(prompt.title, prompt.aside), ...(prompt.amounts.length > 0 ? amountControls : optionButtons)(prompt, move)];
    case "pause":
      // Only a pause before days pass has a title, which is the day.
      if (prompt.title !== "") {
        const controls = statementControls(move, "Order", "legion.march_to(ford)", `Go on to ${prompt.aside}`);
        return [heading(prompt.title, "Any statement can be an order."), ...controls];
      }
      return [
        heading("Before the clash", "Any statement can be a ruling."),
        ...statementControls(move, "Ruling", 'legion has "Gate forced" -1', "Go on to the clash"),
      ];
    case "end":
      return [heading("The script has ended.", "Add lines to the end of it to play on.")];
    case "failed":
      return [heading("The script cannot go on.", "Undo, or mend the script and press Play.")];
    case "difference":
      return [
        heading("The script no longer matches this game.", `Going on keeps its first ${prompt.entries} entries.`),
        row(button("Keep a copy, and go on from there", () => move({ kind: "cut" }))),
      ];
  }
}
