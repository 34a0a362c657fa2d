// karelia.fray in aacalc2: `node aacalc2_peer.mjs MODULE K` prints the chance of conquest.
import { pathToFileURL } from "node:url";

const { multiwaveExternal } = await import(pathToFileURL(process.argv[2]).href);
const k = Number(process.argv[3]);

function stack(tanks) {
  return { units: { inf: 6 * k, arm: tanks, fig: k }, ool: ["inf", "arm", "fig"], takes: 0, aaLast: false };
}

// Its fighters attack at 3 and defend at 4, so the script's planes are bombers in attack.
const attack = stack(3 * k);
attack.units = { inf: 6 * k, arm: 3 * k, bom: k };
attack.ool = ["inf", "arm", "bom"];

const result = multiwaveExternal({
  wave_info: [{ attack, defense: stack(2 * k), rounds: 100, retreat_threshold: 0 }],
  prune_threshold: 1e-12,
  report_prune_threshold: 1e-12,
  num_runs: 1,
  verbose_level: 0,
  diceMode: "standard",
});
console.log(result.attack.survives[0]);
