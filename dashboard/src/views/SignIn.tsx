import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { authorization, isKey, setKey } from "../api/session";
import { Field, Form } from "../components/forms";
import logo from "../logo.svg";

export function SignIn() {
  const [token, setToken] = useState("");
  const signIn = useMutation({
    mutationFn: async (key: string) => {
      if (!(isKey(key) && (await fetch("/api/state", { headers: authorization(key) })).ok)) {
        throw new Error("That is not this server's token.");
      }
      setKey(key);
    },
  });
  return (
    <main className="centered">
      <section className="card sign-in">
        <img src={logo} alt="" width={40} height={40} />
        <h1>Open Pilot</h1>
        <p className="quiet">
          Follow the link that <code>pilot serve</code> printed, or paste the token from <code>api-token</code> in
          Pilot's home folder.
        </p>
        <Form onSubmit={() => signIn.mutate(token.trim())} error={signIn.error}>
          <Field label="Token">
            <input type="password" required autoFocus value={token} onChange={(e) => setToken(e.target.value)} />
          </Field>
          <button className="primary">Continue</button>
        </Form>
      </section>
    </main>
  );
}
