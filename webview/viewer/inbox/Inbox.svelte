<!--
@component What waits for the user, over the conversation. They share the height where both fit.
Otherwise one has it, and the other is one line.
-->
<script lang="ts">
  import { tick } from 'svelte';
  import Blank from '../../ui/Blank.svelte';
  import Button from '../../ui/Button.svelte';
  import { recall, remember } from '../../ui/editor';
  import Needs from '../needs/Needs.svelte';
  import { store } from '../store.svelte';
  import Bar from './Bar.svelte';
  import Branches from './Branches.svelte';
  import Conversation from './Conversation.svelte';
  import { unfoldedIn } from './room';

  const MIN_CONVERSATION_HEIGHT = 170;
  const messages = $derived(
    [...store.details.values()]
      .filter((detail) => typeof detail === 'object')
      .sort((a, b) => (a.resource.n ?? 0) - (b.resource.n ?? 0)),
  );
  const latest = $derived(
    messages
      .flatMap((each) => [
        each,
        ...each.comments.flatMap((comment) => [comment, ...comment.replies]),
      ])
      .sort((a, b) => (a.resource.created ?? '').localeCompare(b.resource.created ?? ''))
      .at(-1),
  );
  const counts = $derived({ needs: store.needs.size, branches: store.runs.size });
  const isEmpty = $derived(counts.needs + counts.branches === 0);

  let height = $state(window.innerHeight);
  let listHeight = $state(window.innerHeight);
  /** The user has given the conversation the whole height. */
  let talking = $state(recall('talking', false));
  /** The user is in the conversation, so a new need must not take it away. */
  let writing = $state(false);
  let lastRead = $state(recall('last read', ''));
  let conversation = $state<Conversation>();
  let list = $state<HTMLElement>();
  let known = [...store.needs.keys()];

  const unfolded = $derived(unfoldedIn(height, counts));
  const showsConversation = $derived(
    isEmpty || talking || writing || height - listHeight >= MIN_CONVERSATION_HEIGHT,
  );

  $effect(() => remember('talking', talking));
  $effect(() => {
    if (showsConversation && latest) remember('last read', (lastRead = latest.resource.ref));
  });

  // No notification is shown while the Inbox is in view, so a new need must come into sight.
  $effect(() => {
    const keys = [...store.needs.keys()];
    const isNew = keys.some((key) => !known.includes(key));
    known = keys;
    if (!isNew || document.hasFocus()) return;
    talking = writing = false;
    list?.scrollTo({ top: 0 });
  });

  async function talk(): Promise<void> {
    talking = true;
    await tick();
    conversation?.focus();
  }

  async function showList(): Promise<void> {
    talking = writing = false;
    await tick();
    list?.focus();
  }
</script>

<svelte:window bind:innerHeight={height} onblur={() => (writing = false)} />

{#if !isEmpty && talking}
  <Bar
    icon="bell-dot"
    opens="down"
    title="Show the List"
    alerts={counts.needs > 0}
    onclick={showList}
  >
    {Object.entries({ 'Needs you': counts.needs, Branches: counts.branches })
      .flatMap(([name, count]) => (count > 0 ? `${name} ${count}` : []))
      .join(' · ')}
  </Bar>
{:else if !isEmpty}
  <section bind:this={list} tabindex="-1">
    <div bind:offsetHeight={listHeight}>
      {#if counts.needs > 0}
        <h2 class="caption">Needs you · {counts.needs}</h2>
        <Needs cards={[...store.needs.values()]} unfolded={unfolded.needs} />
      {/if}
      {#if counts.branches > 0}
        <h2 class="caption branches">
          <button onclick={() => list?.scrollTo({ top: list.scrollHeight })}>
            Branches · {counts.branches}
          </button>
        </h2>
        <Branches unfolded={unfolded.branches} />
      {/if}
    </div>
  </section>
{/if}
<div class={['conversation', { open: showsConversation }]}>
  {#if !isEmpty && !talking}
    <Bar
      icon="comment-discussion"
      opens="up"
      title="Show the Conversation"
      alerts={!!latest &&
        latest.resource.data.author === 'agent' &&
        latest.resource.ref !== lastRead}
      onclick={talk}
    >
      {#if showsConversation}Conversation
      {:else if latest}{latest.by}: {latest.resource.title}
      {:else}Message the agent{/if}
    </Bar>
  {/if}
  {#if showsConversation}
    <div class="conversation open" onfocusin={() => (writing = true)}>
      <Conversation bind:this={conversation} {messages}>
        {#if isEmpty}
          <Blank icon="inbox" text="Nothing needs you. What agents ask or propose will show here.">
            {#if !store.frame?.hasSeat && store.writable}
              <Button primary label="Start an Agent" onclick={() => store.command('start')} />
            {/if}
          </Blank>
        {/if}
      </Conversation>
    </div>
  {/if}
</div>

<style>
  section {
    flex: 0 1 auto;
    overflow-y: auto;
    scroll-padding-bottom: 24px;
  }
  section > div {
    padding: 0 10px 4px 12px;
  }
  h2 {
    line-height: 22px;
  }
  /* It stays in sight, however long the list above it is. */
  .branches {
    position: sticky;
    bottom: 0;
    margin-top: 2px;
    background: var(--vscode-sideBar-background);
  }
  .branches button {
    width: 100%;
    letter-spacing: inherit;
    text-transform: inherit;
  }
  .conversation {
    display: flex;
    flex: 1 0 auto;
    flex-direction: column;
    justify-content: end;
  }
  .open {
    min-height: 140px;
  }
</style>
