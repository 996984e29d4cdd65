const SMALL_BELOW = 3e9;
/** As in `qwen3:0.6b` and `granite-4.0-350m`. The `1m` in some names is the size of their context. */
const SIZE = /(?<![a-z\d.])(?:(?<billions>\d+(?:\.\d+)?)b|(?<millions>\d{2,3})m)(?![a-z])/gi;

/** Whether a model's name says that it is too small to write a whole plan. */
export function isSmallModel(id: string): boolean {
  const sizes = [...id.matchAll(SIZE)].map(({ groups }) =>
    groups?.billions ? Number(groups.billions) * 1e9 : Number(groups?.millions) * 1e6,
  );
  return sizes.length > 0 && Math.max(...sizes) < SMALL_BELOW;
}
