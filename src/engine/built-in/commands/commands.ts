import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { hasCode, Refusal } from '../../system/errors';
import type { Extension } from '../extensions/api';
import type { LiveSession } from '../live-session';
import { exportSession } from '../sessions/export';
import { chooseModel } from './model';
import { undo } from './undo';

/** Vis's own slash commands. None calls the model. `home` is `~/.vis`. */
export function commands(session: LiveSession, home: string, reload: () => void): Extension {
  const { sessions } = session.store;
  return {
    name: 'commands',
    description: "Vis's own slash commands.",
    commands: {
      help: {
        description: 'List the commands and prompt templates',
        async run() {
          const all = await session.toolbox.completions();
          return all.map(({ name, description }) => `- \`/${name}\` ${description}`).join('\n');
        },
      },
      model: {
        description: 'List the models, or pick one for this session',
        run: (name) => chooseModel(session, name.trim()),
      },
      rename: {
        description: 'Give this session a title',
        run(title) {
          if (title.trim() === '') throw new Refusal('Give the title too: /rename Fix the login');
          sessions.rename(session.id, session.turn.router.redact(title));
          return `Renamed to "${sessions.find(session.id).title}".`;
        },
      },
      undo: {
        description: 'Undo the file edits of the last turn that made any',
        run: (turn) => undo(session, turn.trim()),
      },
      export: {
        description: 'Save this session as Markdown',
        run: (path) => save(session, home, path.trim()),
      },
      reload: {
        description: 'Reload the policy and the extensions',
        run() {
          reload();
          return 'The next turn gets the policy and the extensions as they are now, and a new Python.';
        },
      },
    },
  };
}

function save({ id, location, store }: LiveSession, home: string, name: string): string {
  const typed = name.replace(/^(["'])(.*)\1$/, '$2').replace(/^~(?=[\\/])/, () => dirname(home));
  const path = name ? resolve(location.cwd, typed) : join(home, 'exports', `${id}.md`);
  mkdirSync(dirname(path), { recursive: true });
  try {
    const text = `${exportSession(store, store.sessions.find(id))}\n`;
    writeFileSync(path, text, { flag: name ? 'wx' : 'w', mode: 0o600 });
  } catch (error) {
    throw hasCode(error, 'EEXIST') ? new Refusal(`${path} exists. Give another name.`) : error;
  }
  return `Saved to \`${path}\`.`;
}
