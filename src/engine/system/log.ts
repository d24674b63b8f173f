/** Where the engine says what it did. VS Code's log channel fits it. */
export interface Log {
  info(message: string): void;
  error(message: string): void;
}
