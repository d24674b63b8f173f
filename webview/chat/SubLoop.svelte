<!-- @component A sub-loop: its status and cost, and its turns. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { SessionView } from '../../src/engine/agents/chat/chat-view';
  import { spent } from '../../src/engine/built-in/wording';
  import { counted } from '../../src/engine/system/text';
  import Fold from './Fold.svelte';
  import { store } from './store.svelte';

  const LOOKS = {
    running: { icon: 'loading', word: 'working' },
    asking: { icon: 'question', word: 'waiting for you' },
    complete: { icon: 'check', word: 'done' },
    needs_input: { icon: 'question', word: 'needs input' },
    cancelled: { icon: 'circle-slash', word: 'stopped' },
    interrupted: { icon: 'circle-slash', word: 'interrupted' },
    error: { icon: 'error', word: 'failed' },
  };

  let { session, children }: { session: SessionView; children: Snippet } = $props();
  const turns = $derived(store.turnsOf(session.id));
  const last = $derived(turns.at(-1));
  const { icon, word } = $derived(
    LOOKS[last?.activity === 'asking' ? 'asking' : (last?.status ?? 'running')],
  );
  const steps = $derived(turns.reduce((sum, { stepCount = 0 }) => sum + stepCount, 0));
  const aside = $derived(`${word} · ${counted(steps, 'step')} · ${spent(session.spending)}`);
</script>

<Fold
  {icon}
  label="Sub-loop: {session.title}"
  {aside}
  {children}
  bind:open={
    () => store.unfolded[session.id] ?? false, (open) => (store.unfolded[session.id] = open)
  }
/>
