import { clearLine, createInterface, cursorTo } from 'node:readline';
import { ChatClient } from '../../agents/chat/client';
import { readSeat, type Seat } from '../../seats/seat-file';
import { printable } from '../../system/text';
import { HELP, PlainChat } from './plain-chat';

/** How long to wait for the reply to the last line of piped input. */
const LINGER_MS = 200;

/** `vis seats attach` for a seat that has a chat in place of a terminal. */
export async function attachChat({ id, launch }: Seat, state: string): Promise<void> {
  const { stdin, stdout } = process;
  const lines = createInterface({ input: stdin, output: stdout, prompt: stdout.isTTY ? '> ' : '' });
  let isTyping = stdout.isTTY;
  const print = (text: string): void => {
    if (isTyping) clearLine(stdout, 0);
    if (isTyping) cursorTo(stdout, 0);
    stdout.write(`${printable(text)}\n`);
    if (isTyping) lines.prompt(true);
  };
  const chat = new PlainChat(print);
  const isLive = (): boolean => readSeat(state, id)?.vacated === false;
  let reached = (): void => undefined;
  const shown = new Promise<void>((resolve) => (reached = resolve));
  const link = new ChatClient(launch.folder, isLive, (updates) => {
    for (const update of updates) chat.show(update);
    if (chat.controls) reached();
  });
  const leave = (): void => {
    isTyping = false;
    void (stdin.isTTY ? Promise.resolve() : shown).then(() =>
      setTimeout(() => link.close(), LINGER_MS),
    );
  };
  print(HELP);
  link.act({ do: 'complete' });
  lines.on('close', leave).on('line', (line) => {
    void shown.then(() => {
      const action = chat.actionOf(line);
      if (action) link.act(action);
      if (isTyping) lines.prompt();
    });
  });
  await link.closed;
  isTyping = false;
  lines.off('close', leave).close();
  print(`${id} ${isLive() ? 'is still running' : 'has ended'}.`);
}
