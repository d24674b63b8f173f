import { byNumber, type Summary } from './resource';

/** Past this many changes, sorting anew costs less than moving each into place. */
const MAX_PENDING = 50;

/** A collection's resources by number. The array is never changed: a change makes another. */
export class SortedList {
  private sorted: readonly Summary[] | undefined;
  private pending: { from?: Summary | null; to?: Summary | null }[] = [];

  constructor(private readonly everything: () => Summary[]) {}

  changed(from?: Summary | null, to?: Summary | null): void {
    if (this.sorted && this.pending.push({ from, to }) > MAX_PENDING) this.sorted = undefined;
  }

  get(): readonly Summary[] {
    if (!this.sorted) {
      this.sorted = this.everything().sort(byNumber);
    } else if (this.pending.length > 0) {
      const sorted = this.sorted.slice();
      for (const { from, to } of this.pending) {
        if (from) sorted.splice(sorted.indexOf(from), 1);
        if (to) sorted.splice(placeOf(to, sorted), 0, to);
      }
      this.sorted = sorted;
    }
    this.pending = [];
    return this.sorted;
  }
}

function placeOf(resource: Summary, sorted: readonly Summary[]): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    const other = sorted[middle];
    if (other && byNumber(other, resource) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}
