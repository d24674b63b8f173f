/** One thing that the doctor found. */
export interface DoctorFinding {
  readonly kind:
    | 'file'
    | 'duplicate'
    | 'reference'
    | 'cycle'
    | 'plan'
    | 'seat'
    | 'program'
    | 'folder'
    | 'config'
    | 'state';
  /** A note is only information: nothing is broken. */
  readonly severity: 'problem' | 'note';
  /** What is wrong and, where there is no `fix`, what would fix it. */
  readonly message: string;
  /** Relative to the root. */
  readonly path?: string;
  readonly line?: number;
  /** Fixes it with nothing lost, and resolves to what it did. */
  readonly fix?: () => Promise<string[]>;
}
