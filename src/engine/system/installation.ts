/** Where this copy of Vis lives, and what runs its scripts. */
export interface Installation {
  /** The folder of built bundles. */
  readonly dist: string;
  /** Node, or VS Code's own executable, which acts as Node under `ELECTRON_RUN_AS_NODE`. */
  readonly node: string;
}
