// karelia.fray in aacalc2: `node aacalc2_peer.mjs MODULE K` prints the chance of conquest.
import { pathToFileURL } from "node:url";

const { multiwaveExternal } = await import(pathToFileURL(process.argv[2]).href);
const k = Number(process.argv[3]);

function stack(tanks, plane) {
  return { units: { inf: 6 * k, arm: tanks, [plane]: k }, ool: ["inf", "arm", plane], takes: 0 };
}

// The script's planes hit on four faces, as its bombers do in attack and its fighters do in defence.
const battle = { attack: stack(3 * k, "bom"), defense: stack(2 * k, "fig"), rounds: 100, retreat_threshold: 0 };
const result = multiwaveExternal({
  wave_info: [battle],
  prune_threshold: 1e-12,
  report_prune_threshold: 1e-12,
  num_runs: 1,
  verbose_level: 0,
  diceMode: "standard",
});
console.log(result.attack.survives[0]);
