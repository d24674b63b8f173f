import { parse } from 'node:path';

/** All that Vis knows of one program that speaks the protocol. Any other works without an entry. */
export interface KnownAcpAgent {
  /** Its command and arguments. */
  readonly acp: readonly [string, ...string[]];
  /** The name that it gives itself. */
  readonly calls?: string;
  /** The newest version that Vis was tested with. */
  readonly tested?: string;
  readonly modes?: readonly string[];
  /** How to log in. */
  readonly login: string;
  /** It sends no arguments with a command, whose title is the whole of it. */
  readonly commandInTitle?: boolean;
  /** What it asks for though it was not offered, and does well without. */
  readonly asksAnyway?: readonly string[];
}

export const KNOWN_ACP_AGENTS: Readonly<Record<string, KnownAcpAgent>> = {
  gemini: {
    acp: ['gemini', '--acp'],
    calls: 'gemini-cli',
    tested: '0.72.0',
    modes: ['default', 'autoEdit', 'yolo', 'plan'],
    login: 'Run "gemini" in a terminal and sign in.',
    commandInTitle: true,
  },
  opencode: {
    acp: ['opencode', 'acp'],
    calls: 'OpenCode',
    tested: '1.19.5',
    modes: ['build', 'plan'],
    login: 'Run "opencode auth login" in a terminal.',
    asksAnyway: ['fs/write_text_file'],
  },
  copilot: {
    acp: ['copilot', '--acp'],
    login: 'Run "copilot" in a terminal, and type /login.',
  },
  cursor: {
    acp: ['cursor-agent', 'acp'],
    login: 'Run "cursor-agent login" in a terminal.',
  },
};

/** By its program or, as that may be a wrapper, by the name that it gave itself. */
export function findKnownAgent(command: string, name?: string): KnownAcpAgent | undefined {
  return Object.values(KNOWN_ACP_AGENTS).find(
    ({ acp, calls }) => acp[0] === parse(command).name || (name !== undefined && calls === name),
  );
}
