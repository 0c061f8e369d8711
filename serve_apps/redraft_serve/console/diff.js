const TOKEN = /\s*(?:\{[\p{L}\p{N}_]+\}|\p{Script=Han}|(?:(?!\p{Script=Han})[\p{L}\p{N}'’])+|\S)/gu;
const MOST_COMPARISONS = 1e6;

/** Runs of [kind, text] that turn `before` into `after`, by words. The kind is "span" if kept, "del" or "ins". */
export function wordDiff(before, after) {
  const [old, now] = [before, after].map((text) => text.match(TOKEN) ?? []);
  if (old.length * now.length > MOST_COMPARISONS) return [["del", before], ["ins", after]];
  const same = (i, j) => old[i].trim() === now[j].trim();
  // shared[i][j] is the most words that old[i:] and now[j:] have in one order.
  const shared = Array.from({ length: old.length + 1 }, () => new Uint32Array(now.length + 1));
  for (let i = old.length - 1; i >= 0; i--) {
    for (let j = now.length - 1; j >= 0; j--) {
      shared[i][j] = same(i, j) ? shared[i + 1][j + 1] + 1 : Math.max(shared[i + 1][j], shared[i][j + 1]);
    }
  }
  const runs = [];
  const extend = (kind, text) => (runs.at(-1)?.[0] === kind ? (runs.at(-1)[1] += text) : runs.push([kind, text]));
  for (let i = 0, j = 0; i < old.length || j < now.length; ) {
    if (i < old.length && j < now.length && same(i, j)) {
      extend("span", now[j++]);
      i++;
    } else if (i < old.length && (j === now.length || shared[i + 1][j] >= shared[i][j + 1])) {
      extend("del", old[i++]);
    } else {
      extend("ins", now[j++]);
    }
  }
  return runs;
}
