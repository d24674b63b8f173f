/** Keys come from the record, which may change between two passes, but not for ever. */
const MAX_PASSES = 10;

/**
 * What a change needs to know from outside the record, such as from git. Nothing may be waited for
 * under the record's lock, so a pass that lacks an answer is dropped, and made again once it is in.
 */
export class Lookups {
  private readonly answers = new Map<string, () => unknown>();
  private readonly missing = new Map<string, () => Promise<unknown>>();

  /** What `find` gives, or `undefined` in a pass that will be dropped. One key, one answer. */
  get<T>(key: string, find: () => Promise<T>): T | undefined {
    const answer = this.answers.get(key);
    if (!answer) this.missing.set(key, find);
    return answer?.() as T | undefined;
  }

  /** Call it last in a pass, before anything is written. */
  assertAnswered(): void {
    if (this.missing.size > 0) throw new Error('A change kept needing more to be looked up.');
  }

  async untilAnswered<T>(pass: () => Promise<T>): Promise<T> {
    for (let passes = 1; ; passes++) {
      try {
        return await pass();
      } catch (error) {
        if (this.missing.size === 0 || passes === MAX_PASSES) throw error;
      }
      const asked = [...this.missing];
      this.missing.clear();
      await Promise.all(asked.map(([key, find]) => this.answer(key, find)));
    }
  }

  /** A failure is thrown where the answer was asked for. */
  private async answer(key: string, find: () => Promise<unknown>): Promise<void> {
    const [found] = await Promise.allSettled([find()]);
    this.answers.set(key, () => {
      if (found.status === 'rejected') throw found.reason;
      return found.value;
    });
  }
}
