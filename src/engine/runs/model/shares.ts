/** What one run asks of the slots that all runs share. */
export interface SlotDemand {
  /** Its agents that are at work. None is ever interrupted. */
  readonly inUse: number;
  /** Those, and the ones that it would start now. */
  readonly wanted: number;
}

/**
 * How many slots each run may use. A free slot goes to the run that has the fewest, and among equals
 * to the first. What nobody wants is open to any of them.
 */
export function shareSlots(limit: number, demands: readonly SlotDemand[]): number[] {
  const shares = demands.map(({ inUse, wanted }) => ({ slots: inUse, wanted }));
  let free = limit - demands.reduce((sum, { inUse }) => sum + inUse, 0);
  for (; free > 0; free--) {
    const [next] = shares
      .filter((each) => each.slots < each.wanted)
      .sort((a, b) => a.slots - b.slots);
    if (!next) break;
    next.slots++;
  }
  return shares.map(({ slots }) => slots + Math.max(free, 0));
}
