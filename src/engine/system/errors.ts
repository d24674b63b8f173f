/** Vis will not do what was asked. The message is for people, and says what would mend it. */
export class Refusal extends Error {}

/** The request itself is malformed: an unknown word, a missing argument. */
export class UsageError extends Refusal {
  override readonly name = 'UsageError';
}

/** By name, as each bundle has its own copy of the class. */
export function isUsageError(error: unknown): boolean {
  return error instanceof Error && error.name === 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is a system error with one of these codes, such as `ENOENT`. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes((error as NodeJS.ErrnoException | null)?.code ?? '');
}

/** The result of `work`, or `undefined` where it fails with one of these codes. */
export function unless<T>(codes: string[], work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}

/** The result of `work`, or `undefined` where the file that it needs does not exist. */
export function ifExists<T>(work: () => T): T | undefined {
  return unless(['ENOENT', 'ENOTDIR'], work);
}
