// Measures labels, and shortens one that lacks room to the words that tell it from the others.

export const FONT = "Inter, system-ui, sans-serif";
export const LABEL_PIXELS = 11;
// A word with what follows it. Long runs are cut up, and each Chinese, Japanese or Korean character is a word.
const WORD = /(?:[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Hang}]|[\p{L}\p{N}\p{M}&'’]{1,16}|.)[^\p{L}\p{N}]{0,4}/gu;
const TRAILING = /[\s,;:(/_.-]+$/;

const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();

/** In pixels, at the labels' size unless another is given. */
export function widthOf(text, pixels = LABEL_PIXELS, weight = 400) {
  const font = `${weight} ${pixels}px ${FONT}`;
  const key = font + text;
  if (widths.size > 50_000) widths.clear();
  if (!widths.has(key)) widths.set(key, Object.assign(ruler, { font }).measureText(text).width);
  return widths.get(key);
}

/** The lines that a text takes in `room` pixels. A word that is longer than that gets a line to itself. */
export function wrapped(text, room, ...font) {
  const lines = [""];
  for (const word of text.match(/[\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]|[^\s\p{sc=Han}\p{sc=Hira}\p{sc=Kana}]+\s*/gu) ??
    []) {
    if (lines.at(-1) && widthOf((lines.at(-1) + word).trimEnd(), ...font) > room) lines.push("");
    lines.push(lines.pop() + word);
  }
  return lines.map((line) => line.trimEnd());
}

/** Gives a function from one of these labels and its room in pixels to what is shown of it. */
export function shortener(labels) {
  let tree;
  return (label, room) => {
    if (widthOf(label) <= room) return label;
    tree ??= wordTree(labels);
    const words = label.match(WORD);
    const kept = new Set();
    const fits = () => widthOf(joined(words, kept)) <= room;
    for (const place of byImportance(words, tree)) {
      if (kept.has(place)) continue;
      kept.add(place);
      if (fits()) continue;
      const letters = [...words[place]];
      const fewest = kept.size > 1 ? 3 : 1;
      while (!fits() && letters.length > fewest) words[place] = `${letters.slice(0, --letters.length).join("")}…`;
      if (!fits() && kept.size > 1) kept.delete(place);
      break;
    }
    return joined(words, kept);
  };
}

const bare = (word) => word.replace(TRAILING, "").toLowerCase();

/** Labels that start with the same words share a path from the root. */
function wordTree(labels) {
  const root = new Map();
  for (const label of labels) {
    let node = root;
    for (const word of [...(label.match(WORD) ?? []).map(bare), null])
      node = node.get(word) ?? node.set(word, new Map()).get(word);
  }
  return root;
}

/** First the words at which the label parts from others, the last of them foremost; then the word after; then the rest. */
function byImportance(words, tree) {
  const forks = [];
  let node = tree;
  words.forEach((word, place) => {
    if (node.size > 1) forks.unshift(place);
    node = node.get(bare(word));
  });
  const [last = 0] = forks;
  return [...forks, ...(last > 1 && last + 1 < words.length ? [last + 1] : []), ...words.keys()];
}

function joined(words, kept) {
  const text = words.reduce(
    (sofar, word, place) => (kept.has(place) ? sofar + word : `${sofar.replace(TRAILING, "")}…`),
    "",
  );
  return text.replace(/…+/g, "…");
}
