import { exec } from 'node:child_process';
import { dirname } from 'node:path';
import { promisify } from 'node:util';
import type { Config } from '../../../config/config';
import type { ConfigVariables } from '../../../config/variables';
import { Refusal } from '../../../system/errors';

const TIMEOUT_SECONDS = 60;
type Limits = Config['router']['refresh'];

/** A key that a command prints, kept until the provider refuses it. */
export class KeyCommand {
  private key?: Promise<string>;
  private refreshes: number[] = [];

  constructor(
    private readonly command: string,
    private readonly options: { readonly home: string; readonly env: ConfigVariables },
    private readonly now: () => number,
  ) {}

  read(): Promise<string> {
    this.key ??= this.run().catch((error: unknown) => {
      this.key = undefined;
      throw error;
    });
    return this.key;
  }

  /** Forgets the key `refused`. Requests that failed together share one refresh. */
  async discard(refused: string): Promise<void> {
    const held = this.key;
    // A refresh that has failed is reported by the request that started it.
    if ((await held?.catch(() => undefined)) !== refused || this.key !== held) return;
    this.key = undefined;
    this.refreshes.push(this.now());
  }

  /** The forced refreshes inside the window, and whether they have opened the refresh breaker. */
  pressure({ max, window_seconds }: Limits): { refreshes: number; open: boolean } {
    this.refreshes = this.refreshes.filter((at) => at > this.now() - window_seconds * 1000);
    return { refreshes: this.refreshes.length, open: this.refreshes.length > max };
  }

  private async run(): Promise<string> {
    // Never in the workspace, where a relative command would run the repository's own file.
    const options = { cwd: dirname(this.options.home), env: this.options.env };
    const running = promisify(exec)(this.command, { ...options, timeout: TIMEOUT_SECONDS * 1000 });
    running.child.stdin?.end();
    const { stdout } = await running.catch(
      ({ code, killed }: { code: unknown; killed: boolean }) => {
        // Neither the command nor its output is quoted, since both may contain a key.
        const how = killed ? `took over ${TIMEOUT_SECONDS} s` : `exited with ${String(code)}`;
        throw new Refusal(`Its api_key_command ${how}. Run it in a terminal to see why.`);
      },
    );
    const key = stdout.trim();
    if (!/^\S+$/.test(key)) throw new Refusal('Its api_key_command must print one key alone.');
    return key;
  }
}
