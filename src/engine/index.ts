// All that the extension may import. A bundle takes in only what it uses of this.

export { type Engine, type EngineOptions, openEngine } from './host/engine';
export type { RecordChange } from './host/live-record';

export { pastChat } from './agents/acp/past-chat';
export { type AgentProvider, type AgentSpec, lazyProvider, type SeatState } from './agents/agent';
export { BuiltInChat } from './built-in/seat/chat';
export type { BuiltInProvider } from './built-in/seat/provider';
export { openBuiltIn } from './built-in/seat/provider';
export type { ChatAction, ChatSource, ChatUpdate } from './agents/chat/chat-view';
export { ChatClient } from './agents/chat/client';
export { rejectAction } from './agents/chat/server';
export { putOnPath } from './agents/launch/on-path';
export {
  ACP,
  agentNamed,
  type AgentSettings,
  BUILT_IN,
  isInstalled,
  agentForRun,
  modesOf,
  availableAgents,
  VENDORS,
} from './agents/registry';
export { shellEnvironment, type ShellVariables } from './agents/launch/shell-environment';
export { renewShims } from './agents/launch/shims';

export type { DoctorReport } from './cli/commands/doctor';
export type { ImportReport } from './cli/commands/import';

export type { ProviderConfig } from './config/config';
export { configPath } from './config/loader';
export { trustRepositorySettings } from './config/trust';
export { type ProviderEntry, savedProviders, saveProvider } from './config/save-provider';

export type { FileChange, Span } from './forks/fork';

export { baseUrl, type HttpApi } from './built-in/router/api/endpoint';
export type { RouterHost, StreamingModel } from './built-in/router/types';
export { keyOf } from './built-in/router/keys/key';
export { KeyCommand } from './built-in/router/keys/key-command';
export { listModels } from './built-in/router/api/list-models';
export type { Runtime } from './built-in/runtime';
export type { Project } from './built-in/sessions/projects';
export type { Session } from './built-in/sessions/sessions';
export type { Turns } from './built-in/sessions/turns';
export type { FileEdit } from './built-in/tools/types';
export { deleteChat, type SavedChat, savedChats } from './agents/acp/saved-chats';
export { priceText, tokenCount } from './built-in/wording';

export { missedCriteria } from './overview/criteria';
export { authorOf, detailOf, headerOf } from './overview/detail';
export { seatActivity } from './overview/seat-activity';
export { type LineComment, reviewText } from './overview/line-comments';
export { followRename } from './overview/moved-comments';
export { checkMove, moveTodos } from './overview/moves';
export type { NeedAction } from './overview/need-actions';
export { type NeedCard, needCards } from './overview/need-cards';
export type {
  Detail,
  Frame,
  PageData,
  Page,
  PendingComment,
  PageRow,
  RunCard,
  RunSubject,
  Update,
} from './overview/page-data';
export { awaitingVerdict, subjectOf, submitReview, type ReviewVerdict } from './overview/review';
export { offersFor } from './overview/run-offers';
export { assertIdle, mergeIntoBase, mergeTargetOf } from './branches/merge';
export { statusOfBranch, unmergedBranches } from './branches/status';
export { watchStamp } from './branches/watch-file';
export type { BranchStatus } from './branches/wording';
export { commitRecord, hasUncommittedRecord } from './host/commit-record';
export { plainBody } from './github/body';
export {
  choicesFor,
  type RunChoices,
  type RunForm,
  choicesOf,
  requestOf,
} from './overview/run-choices';
export type { ResourceState } from './overview/states';
export type { Lane } from './overview/stages';
export { takeAction } from './overview/take-action';
export { TOUR_STEPS, type TourStep, tourStepsDone } from './overview/tour';
export { triage, type Triage, type UndoableChange, undoTriage } from './overview/triage';
export {
  capitalized,
  costText,
  fullTitle,
  headlineOf,
  errorInEditorWords,
  inEditorWords,
  nameOf,
  phaseTitle,
  RETURNED_BY,
  RUN_OFFERS,
  seatName,
  spelled,
  titled,
  withoutVerb,
} from './overview/labels';

export { DEFAULT_ENVIRONMENT, ENVIRONMENTS, findRoot } from './record/layout';
export { MAX_FILE_BYTES } from './record/limits';
export {
  isOpen,
  labelOf,
  listField,
  type Problem,
  type RecordEvent,
  type Resource,
  type Summary,
  textField,
} from './record/resource';

export { contextOf, holdsPlace, linesAt, locate } from './resources/comments/anchor';
export { type Action, actionsFor, whyNot } from './resources/types/manifest';
export {
  afterRename,
  type CommentLocation,
  fileNow,
  withContext,
} from './resources/comments/location';
export type { Controller } from './resources/controller';
export type { Request } from './resources/request';
export { parentOf, threadOf, wordsOf } from './resources/comments/threads';
export type { Field, ResourceType } from './resources/types/type';
export { BUILT_IN_TYPES, comment } from './resources/types/built-in-types';
export { actionNamed } from './resources/validate';

export * from './runs/view';

export { inTerminal, type Seat } from './seats/seat-file';

export { SupervisorClient } from './agents/terminal/supervisor/client';

export { ifExists, messageOf, type NextStep, partsOf, Refusal } from './system/errors';
export { readText, writeText } from './system/files';
export { gitLines } from './system/git';
export { visHome } from './system/home';
export type { Installation } from './system/installation';
export { isInside } from './system/paths';
export { pathName } from './system/programs';
export { Scheduler } from './system/scheduler';
export { Signal, type Subscription } from './system/signal';
export { counted, firstLines, oneLine, timeSpan } from './system/text';

export { criteriaOf } from './workflow/criteria';
export { openWorkOf } from './workflow/open-work';
export { BadOutline } from './workflow/outline/lines';
export { outlineText, reviewedOutline, todoOnLine } from './workflow/outline/of-plan';
export { readOutline } from './workflow/outline/read';
export { writeOutline } from './workflow/outline/write';
export { byPlace, phaseOf, planOf, todosOf } from './workflow/phases';
export { isShownToUser } from './seats/queue/routing';
