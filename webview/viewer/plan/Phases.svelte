<!-- @component What is being approved: each to-do whole, under its phase. -->
<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import { phaseTitle } from '../../../src/engine/overview/labels';
  import { isOpen, listField } from '../../../src/engine/record/resource';
  import { phaseOf } from '../../../src/engine/workflow/phases';
  import Icon from '../../ui/Icon.svelte';
  import InPlace from '../../ui/InPlace.svelte';
  import { store } from '../store.svelte';
  import PlanTodo from './PlanTodo.svelte';

  let { detail, canEdit }: { detail: Detail; canEdit: boolean } = $props();

  const { members, resource: plan } = $derived(detail);
  const editing = $derived(canEdit && isOpen(plan));
  const phases = $derived(
    members.length > 0
      ? [...new Set(members.map(({ resource }) => phaseOf(resource)))].sort((a, b) => a - b)
      : [1],
  );

  function add(text: string, phase: number): Promise<boolean> {
    return store.ask({
      ask: 'request',
      type: 'todo',
      action: 'create',
      text,
      set: { plan: plan.ref, phase: `${phase}` },
    });
  }
</script>

{#each phases as phase, at (phase)}
  {const own = $derived(members.filter((member) => phaseOf(member.resource) === phase))}
  <div role="group" aria-label="Phase {phase}">
    <h2>
      {phaseTitle(plan, phase)}
      <span class="muted">
        {own.filter(({ state }) => state.lane === 'done').length} of {own.length} done
      </span>
    </h2>
    <ul>
      {#each own as member (member.resource.ref)}
        <PlanTodo
          {member}
          {editing}
          earlier={phases[at - 1]}
          later={phases[at + 1] ?? (own.length > 1 ? phase + 1 : undefined)}
        />
      {/each}
    </ul>
    {#if editing}
      <p class="add">
        <InPlace label="Add a to-do to phase {phase}" value="" save={(text) => add(text, phase)}>
          <span class="muted"><Icon name="add" /> Add a to-do</span>
        </InPlace>
      </p>
    {/if}
    {#if listField(plan, 'checkpoints').includes(`${phase}`)}
      <p class="checkpoint muted">
        <Icon name="debug-pause" /> Checkpoint: the plan waits here until you continue it
      </p>
    {/if}
  </div>
{/each}

<style>
  h2 {
    margin-bottom: 4px;
    font-size: 13px;
  }
  h2 span {
    margin-left: 6px;
    font-weight: 400;
  }
  .add {
    display: grid;
    padding: 4px 0;
    border-top: 1px solid var(--line);
  }
  .checkpoint {
    margin-top: 4px;
    padding: 3px 8px;
    border-radius: 4px;
    background: var(--raised);
  }
</style>
