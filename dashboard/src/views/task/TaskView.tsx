import { ListChecks } from "lucide-react";
import { Card, PageHeader } from "../../components/layout";
import { Question } from "../../components/Question";
import { Empty, Loaded } from "../../components/states";
import { TaskHeader } from "../../components/TaskHeader";
import { TaskList } from "../../components/TaskList";
import { useSelection } from "../../selection";
import { NewTask } from "./NewTask";
import { TaskDetail } from "./TaskDetail";

export function TaskView() {
  const { id, query, events } = useSelection();
  return (
    <div className="page">
      {query.data ? (
        <TaskHeader key={id} task={query.data} />
      ) : (
        <PageHeader title="Task">Say what you want. Pilot does it, and proves that it is done.</PageHeader>
      )}
      <div className="split">
        <div className="stack wide">
          {id ? (
            <Loaded query={query}>
              {(task) => (
                <>
                  <Question task={task} />
                  <TaskDetail key={id} task={task} events={events} />
                </>
              )}
            </Loaded>
          ) : (
            <div className="card">
              <Empty icon={ListChecks} title="No task yet">
                <p>A task's status, its cost and the evidence that it is done appear here.</p>
              </Empty>
            </div>
          )}
        </div>
        <div className="stack wide">
          <Card title="New task">
            <NewTask />
          </Card>
          <Card title="History" flush>
            <TaskList selected={id} />
          </Card>
        </div>
      </div>
    </div>
  );
}
