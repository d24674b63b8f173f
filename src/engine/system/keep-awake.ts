import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';
import type { Log } from './log';

/** `ES_CONTINUOUS | ES_SYSTEM_REQUIRED`. */
const SYSTEM_REQUIRED = 0x8000_0001;
const WINDOWS_SCRIPT = [
  `$power = Add-Type -PassThru -Name Power -MemberDefinition '[DllImport("kernel32.dll")] public static extern uint SetThreadExecutionState(uint flags);'`,
  `$power::SetThreadExecutionState(${SYSTEM_REQUIRED})`,
  '[Console]::In.ReadToEnd()',
].join('; ');

/** Each keeps the machine awake until its input closes, so it cannot outlive this process. */
function inhibitor(): readonly [string, ...string[]] {
  if (process.platform === 'darwin') return ['/usr/bin/caffeinate', '-i', '/bin/cat'];
  if (process.platform !== 'win32')
    return ['systemd-inhibit', '--what=idle:sleep', '--who=Vis', '--why=A run is under way', 'cat'];
  const system = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32');
  const powershell = join(system, 'WindowsPowerShell', 'v1.0', 'powershell.exe');
  return [powershell, '-NoProfile', '-NonInteractive', '-Command', WINDOWS_SCRIPT];
}

/** Keeps the machine from going to sleep by itself. Closing a laptop's lid still puts it to sleep. */
export class KeepAwake {
  private child: ChildProcess | undefined;

  constructor(private readonly log: Log) {}

  set(isWanted: boolean): void {
    if (isWanted) return void (this.child ??= this.start());
    this.child?.stdin?.destroy();
    this.child = undefined;
  }

  private start(): ChildProcess {
    const [program, ...args] = inhibitor();
    const child = spawn(program, args, {
      cwd: homedir(),
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    });
    // A server or a container has no such service, and does not sleep either.
    const failed = (why: string): void => this.log.info(`Cannot keep the machine awake: ${why}`);
    child.on('error', ({ message }) => failed(message));
    child.on('exit', (code) => code && failed(`${program} exited with code ${code}`)).unref();
    (child.stdin as Socket | null)?.on('error', () => undefined).unref();
    return child;
  }
}
