// Runs one command in the jail. The library allows one policy per process, and leaves empty files in
// the workspace until it has cleaned up. So this is a separate process that survives a killed Vis.
import { once } from 'node:events';
import { existsSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SandboxManager } from '@anthropic-ai/sandbox-runtime';
import { messageOf } from '../system/errors';
import { withLock } from '../system/lock';
import { spawnManaged } from '../system/managed-process';
import type { JailRequest } from './jail';

const INSTALL =
  process.platform === 'linux'
    ? 'Install bubblewrap, socat and ripgrep (sudo apt install bubblewrap socat ripgrep), and allow user namespaces.'
    : 'Install ripgrep (brew install ripgrep).';

let stop = (): void => process.exit(1);
process.on('disconnect', () => stop());

async function serve({ command, cwd, domains, filesystem, lock }: JailRequest): Promise<number> {
  stop = () => undefined;
  const { VIS_JAIL_NODE_OPTIONS: nodeOptions } = process.env;
  if (nodeOptions !== undefined) process.env.NODE_OPTIONS = nodeOptions;
  delete process.env.VIS_JAIL_NODE_OPTIONS;
  delete process.env.ELECTRON_RUN_AS_NODE;
  // The usual temporary folder is hidden, so the proxy's sockets and the command each get a new one.
  const own = mkdtempSync(join(realpathSync(tmpdir()), 'vis-jail-'));
  const sockets = (process.env.TMPDIR = mkdtempSync(join(own, 'x')));
  const scratch = (process.env.CLAUDE_CODE_TMPDIR = mkdtempSync(join(own, 'tmp')));
  // The library guards the files of its working folder, and searches that with ripgrep.
  if (lock === undefined) process.chdir(sockets);
  try {
    await SandboxManager.initialize({
      network: {
        allowedDomains: domains,
        deniedDomains: [],
        allowLocalBinding: lock === undefined,
      },
      ...(lock === undefined && { ripgrep: { command: 'true' } }),
      filesystem: {
        ...filesystem,
        allowRead: [...filesystem.allowRead, sockets],
        allowWrite: [...filesystem.allowWrite, scratch],
      },
      seccomp: { applyPath: join(__dirname, process.arch, 'apply-seccomp') },
    });
    // The marker file shows that the jail started, which the exit code cannot.
    const mark = join(scratch, '.started');
    const wrapped = await SandboxManager.wrapWithSandbox(
      `: > "$TMPDIR/.started"; exec 2>&1; ${forwardLocalPorts(domains)}${command}`,
    );
    if (!process.connected) return 1;
    const { child, ended, kill } = spawnManaged(wrapped, [], {
      cwd,
      shell: true,
      stdio: ['ignore', 'inherit', 'pipe'],
    });
    stop = kill;
    const stderr = child.stderr?.setEncoding('utf8').toArray();
    await ended;
    const text = (await stderr)?.join('') ?? '';
    if (!existsSync(mark) && /^(bwrap|sandbox-exec|apply-seccomp):/m.test(text))
      throw new Error(text.trim());
    process.stderr.write(text);
    return child.exitCode ?? 1;
  } finally {
    await SandboxManager.reset();
    rmSync(own, { recursive: true, force: true });
  }
}

/**
 * On Linux a jail has a loopback of its own, and programs do not use the proxy for that. So each
 * allowed port of the machine's, such as a local registry's, gets a relay inside.
 */
function forwardLocalPorts(domains: readonly string[]): string {
  if (process.platform !== 'linux') return '';
  const proxy = `proxyport=3128,proxyauth=srt:${SandboxManager.getProxyAuthToken()}`;
  const relays = domains.flatMap((domain) => {
    const port = /^(?:localhost|127\.0\.0\.1):(\d+)$/.exec(domain)?.[1];
    if (port === undefined) return [];
    return [
      `(socat TCP-LISTEN:${port},bind=127.0.0.1,fork PROXY:127.0.0.1:${domain},${proxy} &>/dev/null &); `,
      `socat -u /dev/null TCP:127.0.0.1:${port},retry=100,interval=0.02; `,
    ];
  });
  return relays.join('');
}

async function main(): Promise<void> {
  const [request] = (await once(process, 'message')) as [JailRequest];
  try {
    // One command at a time per folder, or one's clean-up would remove another's protection.
    const { lock } = request;
    process.exit(await (lock ? withLock(lock, () => serve(request), Infinity) : serve(request)));
  } catch (error) {
    process.send?.(`${INSTALL} (${messageOf(error)})`, () => process.exit(1));
  }
}

void main();
