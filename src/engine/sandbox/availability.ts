import { execFile } from 'node:child_process';
import { findProgram, type Variables } from '../system/programs';

const PROBE_TIMEOUT_MS = 10_000;
const PROBE = '--ro-bind / / --unshare-user --unshare-net --unshare-pid --proc /proc --dev /dev';

/** Why this machine cannot sandbox a command and how to change that, or `null` if it can. */
export async function whyNoSandbox(
  variables: Variables,
  platform = process.platform,
): Promise<string | null> {
  if (platform === 'darwin') return null;
  if (platform === 'win32')
    return 'Vis has no sandbox on Windows. Open the folder in WSL to get one.';
  if (platform !== 'linux') return 'Vis has a sandbox only on Linux and macOS.';
  const bwrap = findProgram('bwrap', variables);
  const missing = [
    ...(bwrap ? [] : ['bubblewrap']),
    ...(findProgram('socat', variables) ? [] : ['socat']),
  ];
  if (!bwrap || missing.length > 0)
    return `The sandbox needs ${missing.join(' and ')}: sudo apt install ${missing.join(' ')}`;
  const failure = await new Promise<string | null>((resolve) => {
    const args = [...PROBE.split(' '), '/bin/sh', '-c', ':'];
    execFile(bwrap, args, { timeout: PROBE_TIMEOUT_MS }, (error, _, stderr) =>
      resolve(error && (stderr.trim() || error.message)),
    );
  });
  return (
    failure &&
    `The sandbox cannot start (${failure}). Allow bubblewrap to make user namespaces, in AppArmor or in the container's options.`
  );
}
