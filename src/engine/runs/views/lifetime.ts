import type { Variables } from '../../system/programs';

/** Says what becomes of a run when the editor is closed, on the machine that `variables` describe. */
export function lifetimeOf(
  standalone: boolean,
  variables: Variables = process.env,
  isWindowsEditor = process.platform === 'win32' && 'electron' in process.versions,
): string {
  if (!standalone) return 'It rests while no window is open.';
  const host =
    (variables.CODESPACES && 'this codespace') ||
    (variables.REMOTE_CONTAINERS && 'this container') ||
    (variables.WSL_DISTRO_NAME && 'WSL');
  if (host)
    return `The run goes on only while ${host} does, which may stop when you close the editor. It resumes when you open the folder again.`;
  // The engine runs on the editor's own executable, which the installer has to replace.
  if (isWindowsEditor)
    return 'The run goes on if you close the editor, but an update of the editor stops it until you open the folder again.';
  return 'The run goes on if you close the editor or the terminal.';
}
