import { parse } from 'node:path';

/** What Vis knows about a well-known ACP agent. Other agents work without an entry. */
export interface KnownAcpAgent {
  /** Its command and arguments. */
  readonly acp: readonly [string, ...string[]];
  /** The name that it reports in `initialize`. */
  readonly reportedName?: string;
  /** The newest version that Vis was tested with. */
  readonly tested?: string;
  readonly modes?: readonly string[];
  readonly login: string;
  /** `authenticate` rewrites the user's settings for it, and may delete their stored login. */
  readonly loginChangesSettings?: boolean;
  /** The tokens that it reports for a turn are only those of the turn's last request. */
  readonly countsLastRequest?: boolean;
  /** It sends shell commands only in the tool call's title, with no arguments. */
  readonly commandInTitle?: boolean;
  /** Methods that it calls although Vis does not offer them. It copes with the error. */
  readonly asksAnyway?: readonly string[];
}

export const KNOWN_ACP_AGENTS: Readonly<Record<string, KnownAcpAgent>> = {
  gemini: {
    acp: ['gemini', '--acp'],
    reportedName: 'gemini-cli',
    tested: '0.72.0',
    modes: ['default', 'autoEdit', 'yolo', 'plan'],
    login: 'Run "gemini" in a terminal and sign in.',
    loginChangesSettings: true,
    commandInTitle: true,
  },
  opencode: {
    acp: ['opencode', 'acp'],
    reportedName: 'OpenCode',
    tested: '1.19.5',
    modes: ['build', 'plan'],
    login: 'Run "opencode auth login" in a terminal.',
    countsLastRequest: true,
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

/** Looks up an agent by its command or, since that may be a wrapper, by its reported name. */
export function findKnownAgent(command: string, name?: string): KnownAcpAgent | undefined {
  return Object.values(KNOWN_ACP_AGENTS).find(
    ({ acp, reportedName }) =>
      acp[0] === parse(command).name || (name !== undefined && reportedName === name),
  );
}
