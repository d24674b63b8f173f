/** Numbers in [0, 1) that follow from `seed`, so that a failure can be run again. */
export function seeded(seed: number) {
  let state = ((Math.imul(seed, 2654435761) >>> 1) % 2147483646) + 1;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
