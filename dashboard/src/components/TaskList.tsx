import { History } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { useTasks } from "../api/queries";
import { counted, dollars, when } from "../format";
import { linkTo } from "../selection";
import { Pill } from "./layout";
import { Empty, Loaded } from "./states";
import { statusOf } from "./TaskHeader";

const [PAGE, MOST] = [30, 200];

export function TaskList({ playbook, selected }: { playbook?: string; selected?: string }) {
  const [limit, setLimit] = useState(PAGE);
  return (
    <Loaded query={useTasks(limit, playbook)}>
      {(tasks) =>
        tasks.length === 0 ? (
          <Empty icon={History} title="No runs yet" />
        ) : (
          <ul className="list">
            {tasks.map((task) => (
              <li key={task.task_id}>
                <Link href={linkTo("task", task.task_id)} aria-current={task.task_id === selected}>
                  <span className="clipped">{task.task || task.task_id}</span>
                  <span className="facts">
                    <Pill word={statusOf(task)} />
                    <span>{task.row_count ? counted(task.row_count, "row") : counted(task.steps, "step")}</span>
                    {task.cost_usd !== null && <span>{dollars(task.cost_usd)}</span>}
                    <span>{when(task.at)}</span>
                  </span>
                </Link>
              </li>
            ))}
            {tasks.length === limit && limit < MOST && (
              <li className="padded">
                <button onClick={() => setLimit(Math.min(MOST, limit + PAGE))}>Show older</button>
              </li>
            )}
          </ul>
        )
      }
    </Loaded>
  );
}
