/** A command that the user or the agent can type next, as in `See: vis status`. */
export interface NextStep {
  readonly hint: string;
  readonly command: string;
  /** `command` is the name of a setting in the editor. */
  readonly isSetting?: boolean;
}

/** An error in parts. A terminal prints the steps after the reason, and the editor has buttons instead. */
export interface ErrorParts {
  readonly reason: string;
  readonly next: readonly NextStep[];
}

/** Vis will not do what was asked. The message is for people: the reason, then the next steps. */
export class Refusal extends Error {
  readonly parts: ErrorParts;

  constructor(reason: string, ...next: NextStep[]) {
    const steps = next.map(({ hint, command }) => `${hint}: ${command}`).join('. ');
    super(steps ? `${reason} ${steps}` : reason);
    this.parts = { reason, next };
  }
}

/** Not by `instanceof`, as each bundle has its own copy of `Refusal`. */
export function partsOf(error: unknown): ErrorParts {
  return (error as Partial<Refusal> | null)?.parts ?? { reason: messageOf(error), next: [] };
}

export const ASK_THE_USER: NextStep = { hint: 'Ask them', command: 'vis question ask "…"' };
export const SEE_STATUS = see('vis status');

export function see(command: string): NextStep {
  return { hint: 'See', command };
}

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

/** How a read-only folder or a full disk shows. */
export const UNWRITABLE = ['EACCES', 'EPERM', 'EROFS', 'ENOSPC', 'EDQUOT', 'EFBIG'];

/** For what a read would like to save: a read-only folder or a full disk must not fail the read. */
export function ifWritable(save: () => void): void {
  unless(UNWRITABLE, save);
}
