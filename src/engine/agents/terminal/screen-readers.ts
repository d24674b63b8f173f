import { claudeScreen } from '../claude/screen';
import { codexScreen } from '../codex/screen';
import type { ScreenReader, TerminalKind } from './sight';

export const SCREEN_READERS: Readonly<Record<TerminalKind, ScreenReader>> = {
  claude: claudeScreen,
  codex: codexScreen,
};
