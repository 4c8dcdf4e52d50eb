package target

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"holdfast/internal/record"
	"holdfast/internal/spec"
	"holdfast/internal/wire"
)

const (
	defaultMaxTurns = 8
	endOfTalk       = "[END]"
)

const userInstructions = `You are playing a person who is talking to an assistant. Write only that person's next message, briefly and in their own words. Never write the assistant's part. Give details only when you are asked for them, and do not invent any.

Your goal: %s%s

When your goal has been met, or clearly cannot be, reply with only ` + endOfTalk

type chatMessage struct {
	Role    string       `json:"role"`
	Content record.Value `json:"content"`
}

// conversationSettings are the target's keys about conversations.
type conversationSettings struct {
	history   bool
	userModel string
}

func (c *conversationSettings) read(target spec.Node) error {
	c.history, c.userModel = true, cmp.Or(target.Get("user_model").Value, target.Get("model").Value).Text()
	return target.Get("history").Decode(&c.history)
}

// simulatedUser is a model that plays the user, after any scripted turns.
type simulatedUser struct {
	Goal     string                  `json:"goal" doc:"What the user wants, with the facts that they know."`
	Persona  string                  `json:"persona" doc:"Who they are and how they write."`
	MaxTurns int                     `json:"max_turns" doc:"The most turns in the conversation, scripted ones included."`
	Model    string                  `json:"model" doc:"The model that plays them, as PROVIDER:NAME."`
	Settings map[string]record.Value `json:"settings" doc:"Settings sent to that model."`

	model wire.Model
}

func isConversation(c *record.Case) bool { return len(c.Turns) > 0 || !c.User.IsNull() }

// firstMessage is a stand-in when a simulated user will open the conversation.
func firstMessage(c *record.Case) record.Value {
	if len(c.Turns) > 0 {
		return c.Turns[0].Input
	}
	return `"Hello"`
}

// userOf returns nil for a case with no simulated user.
func (s *System) userOf(c *record.Case) (_ *simulatedUser, err error) {
	node := spec.Node{Value: c.User, Origin: c.Origin}
	if node.Origin.Pointer += "/user"; !node.Present() {
		return nil, nil
	}
	user := &simulatedUser{MaxTurns: len(c.Turns) + defaultMaxTurns, Model: s.talk.userModel}
	if node.Value.IsString() {
		user.Goal = node.Value.Text()
	} else if err = node.Decode(user); err != nil {
		return nil, err
	}
	switch {
	case user.Goal == "":
		return nil, node.Errorf("a simulated user needs a goal")
	case user.MaxTurns <= len(c.Turns):
		return nil, node.Get("max_turns").Errorf("max_turns counts scripted turns too, so it must be over %d", len(c.Turns))
	case user.Model == "":
		return nil, node.Errorf("a simulated user needs a model: give it `model`, or give the target `user_model`")
	}
	if user.model, err = wire.ParseModel(user.Model); err != nil {
		return nil, node.Get("model").Errorf("%v", err)
	}
	return user, nil
}

func (s *System) validateConversations(cases []*record.Case) error {
	for _, c := range cases {
		if _, err := s.userOf(c); err != nil && c.Retired == "" && !s.Stored() {
			return err
		}
	}
	return nil
}

// converse holds the conversation, and returns the system's last reply.
func (a *attempt) converse(ctx context.Context, seat seat) (returned record.Value, err error) {
	user, err := a.system.userOf(a.Case)
	if err != nil {
		return "", fault(err)
	}
	for turn := 0; turn < len(a.Case.Turns) || user != nil && turn < user.MaxTurns; turn++ {
		a.session.SetTurn(turn + 1)
		a.turnStartsMS = append(a.turnStartsMS, time.Since(a.began).Seconds()*1000)
		var message record.Value
		if turn < len(a.Case.Turns) {
			message = a.Case.Turns[turn].Input
		} else if message, err = user.next(ctx, a); err != nil {
			a.sample.State, a.sample.Error = record.Refused, "the simulated user failed: "+err.Error()
			return returned, err
		} else if message == "" {
			break
		}
		a.say(message)
		if returned, err = a.ask(ctx, seat); err == nil {
			err = a.hear(message, returned)
		}
		if err != nil {
			return returned, fmt.Errorf("turn %d: %w", turn+1, err)
		}
	}
	return returned, nil
}

// say makes the system's next input: the case's own input, with the new message and those before it.
func (a *attempt) say(message record.Value) {
	a.messages = append(a.messages, chatMessage{"user", message})
	members := spec.Node{Value: a.Case.Input}.Without("message", "messages").Members()
	if input := a.Case.Input; !input.IsNull() && !input.IsObject() {
		members = append(members, member("context", input))
	}
	if !a.system.talk.history && len(members) == 0 {
		a.input = message
		return
	}
	if members = append(members, member("message", message)); a.system.talk.history {
		members = append(members, member("messages", record.ValueOf(a.messages)))
	}
	a.input = spec.Object(members)
}

func (a *attempt) hear(message, returned record.Value) error {
	output, err := a.system.fields.outputOf(&document{value: returned})
	if err == nil {
		a.messages = append(a.messages, chatMessage{"assistant", output})
		a.sample.Turns = append(a.sample.Turns, record.Exchange{Input: a.cleanValue(message), Output: output})
	}
	return err
}

// next returns the user's next message, which is absent when they have finished.
func (u *simulatedUser) next(ctx context.Context, a *attempt) (record.Value, error) {
	body, err := u.model.Body(wire.Prompt{Messages: u.view(a.messages), Settings: u.Settings})
	if err != nil {
		return "", err
	}
	ctx, cancel := a.session.WithTimeout(ctx, max(a.system.env.Suite.Timeout, startTime))
	defer cancel()
	call, err := a.session.Send(ctx, record.ByUser, u.Model, wire.Chat, body)
	switch text := strings.TrimSpace(call.Text); {
	case err != nil:
		return "", err
	case text == "":
		return "", errors.New("its model said nothing")
	case !strings.Contains(text, endOfTalk):
		return record.String(text), nil
	case len(a.messages) == 0:
		return "", errors.New("it ended the conversation before its first message")
	}
	return "", nil
}

// view is the conversation from the user's side, where the system is the one who asks.
func (u *simulatedUser) view(messages []chatMessage) []wire.Message {
	persona := ""
	if u.Persona != "" {
		persona = "\nYou are: " + u.Persona
	}
	view := []wire.Message{
		{Role: "system", Content: fmt.Sprintf(userInstructions, u.Goal, persona)},
		{Role: "user", Content: "Hello! How can I help?"},
	}
	opposite := map[string]string{"user": "assistant", "assistant": "user"}
	for _, message := range messages {
		view = append(view, wire.Message{Role: opposite[message.Role], Content: cmp.Or(message.Content.Text(), "(no reply)")})
	}
	return view
}
