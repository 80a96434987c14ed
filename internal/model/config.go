package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/plugins/plugins/internal/model/simd"
	"github.com/plugins/plugins/internal/textfile"
)

// The files of a model's folder.
const (
	configFile          = "config.json"
	weightsFile         = "model.safetensors"
	vocabularyFile      = "vocab.txt"
	tokenizerFile       = "tokenizer.json"
	tokenizerConfigFile = "tokenizer_config.json"
	modulesFile         = "modules.json"
	poolingFile         = "1_Pooling/config.json"
	sentenceFile        = "sentence_bert_config.json"
	promptsFile         = "config_sentence_transformers.json"
)

const (
	maxTextBytes    = 32 << 20
	maxWeightsBytes = 2 << 30
)

// config is all that decides a vector, beside the vocabulary and the weights.
// It is printed into the model's ID, so it holds plain values only.
type config struct {
	shape
	MaxTokens    int
	FirstToken   bool // pool by the first token rather than the mean
	Lowercase    bool
	StripAccents bool
	SplitChinese bool
	Prefix       [2]string // by Role
}

// shape is the part of config.json that sizes the encoder.
type shape struct {
	Hidden     int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Positions  int     `json:"max_position_embeddings"`
	Vocabulary int     `json:"vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`
}

// readConfig reads a folder's settings and refuses what the encoder cannot compute.
func readConfig(dir string) (*config, error) {
	c := new(config)
	for _, read := range []func(string) error{c.readShape, c.readTokenizing, checkModules, c.readPooling, c.readPrompts} {
		if err := read(dir); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *config) readShape(dir string) error {
	file := struct {
		shape
		Type          string   `json:"model_type"`
		Architectures []string `json:"architectures"`
		Activation    string   `json:"hidden_act"`
		Position      string   `json:"position_embedding_type"`
	}{shape: shape{Epsilon: 1e-12}, Activation: "gelu", Position: "absolute"}
	if err := readJSON(dir, configFile, &file); err != nil {
		return err
	}
	c.shape = file.shape
	switch {
	case file.Type != "bert":
		return unsupported("the model type %q", "bert", file.Type)
	case slices.Contains(file.Architectures, "BertForSequenceClassification"):
		return unsupported("a classifier or cross-encoder", "a sentence encoder")
	case file.Activation != "gelu":
		return unsupported("the activation %q", "gelu", file.Activation)
	case file.Position != "absolute":
		return unsupported("the position embedding %q", "absolute", file.Position)
	case min(c.Heads, c.Layers, c.Vocabulary) < 1 || c.Positions < 3 || c.Epsilon <= 0,
		c.Hidden%c.Heads != 0 || min(c.Hidden/c.Heads, c.Inner) < simd.Rows:
		return fmt.Errorf("%s has missing or impossible sizes: %+v", configFile, c.shape)
	}
	return nil
}

func (c *config) readTokenizing(dir string) error {
	var sentence struct {
		MaxTokens int `json:"max_seq_length"`
	}
	file := struct {
		Class        string  `json:"tokenizer_class"`
		Lowercase    bool    `json:"do_lower_case"`
		StripAccents *bool   `json:"strip_accents"`
		SplitChinese bool    `json:"tokenize_chinese_chars"`
		MaxTokens    float64 `json:"model_max_length"` // 1e30 where there is no limit
	}{Lowercase: true, SplitChinese: true}
	if err := cmp.Or(readOptional(dir, sentenceFile, &sentence), readOptional(dir, tokenizerConfigFile, &file)); err != nil {
		return err
	}
	if strings.Contains(file.Class, "Roberta") || strings.Contains(file.Class, "Japanese") {
		return unsupported("the tokenizer %q", "BERT's WordPiece", file.Class)
	}
	c.Lowercase, c.SplitChinese = file.Lowercase, file.SplitChinese
	c.StripAccents = *cmp.Or(file.StripAccents, &file.Lowercase)
	c.MaxTokens = c.Positions
	if limit := cmp.Or(float64(sentence.MaxTokens), file.MaxTokens); limit > 2 && limit < float64(c.Positions) {
		c.MaxTokens = int(limit)
	}
	return nil
}

func checkModules(dir string) error {
	var modules []struct{ Type string }
	if err := readOptional(dir, modulesFile, &modules); err != nil {
		return err
	}
	for _, module := range modules {
		switch path.Ext(module.Type) {
		case ".Transformer", ".Normalize":
		case ".Pooling":
			// Without the file, a model that pools by its first token would be misread.
			if _, err := readText(dir, poolingFile); err != nil {
				return err
			}
		default:
			return unsupported("the module %q", "Transformer, Pooling or Normalize", module.Type)
		}
	}
	return nil
}

func (c *config) readPooling(dir string) error {
	var file map[string]any
	if err := readOptional(dir, poolingFile, &file); err != nil {
		return err
	}
	var modes []string
	for key, value := range file {
		if mode, ok := strings.CutPrefix(key, "pooling_mode_"); ok && value == true {
			modes = append(modes, mode)
		} else if key == "pooling_mode" {
			modes = append(modes, fmt.Sprint(value))
		}
	}
	slices.Sort(modes)
	switch mode := strings.Join(modes, "+"); mode {
	case "cls", "cls_token":
		c.FirstToken = true
	case "", "mean", "mean_tokens":
	default:
		return unsupported("pooling by %q", "mean or cls", mode)
	}
	if file["include_prompt"] == false && !c.FirstToken {
		return unsupported("a mean that leaves out the prompt", "a mean over all tokens")
	}
	return nil
}

func (c *config) readPrompts(dir string) error {
	var file struct {
		Prompts map[string]string
		Default string `json:"default_prompt_name"`
	}
	if err := readOptional(dir, promptsFile, &file); err != nil {
		return err
	}
	p := file.Prompts
	c.Prefix[Query] = cmp.Or(p["query"], p[file.Default])
	c.Prefix[Passage] = cmp.Or(p["document"], p["passage"], p["corpus"], p[file.Default])
	// The E5 models need prefixes, but only their model cards say so.
	if c.Prefix == [2]string{} && isE5(dir) {
		c.Prefix = [2]string{Query: "query: ", Passage: "passage: "}
	}
	return nil
}

// isE5 goes by the folder's name, or in Hugging Face's own cache by the repository's.
func isE5(dir string) bool {
	if parent := filepath.Dir(dir); filepath.Base(parent) == "snapshots" {
		dir = filepath.Dir(parent)
	}
	words := strings.FieldsFunc(strings.ToLower(filepath.Base(dir)), func(r rune) bool { return strings.ContainsRune("-_ ", r) })
	return slices.Contains(words, "e5")
}

// unsupported refuses what format and args describe, and names what would do.
func unsupported(format, supported string, args ...any) error {
	return fmt.Errorf("%s is not supported, only %s", fmt.Sprintf(format, args...), supported)
}

func readText(dir, name string) ([]byte, error) {
	data, err := textfile.Read(filepath.Join(dir, name), maxTextBytes)
	return data, fileError(name, err)
}

// missingFile is the name of a file that a model's folder lacks.
type missingFile string

func (name missingFile) Error() string { return string(name) + " is missing" }

func (missingFile) Unwrap() error { return fs.ErrNotExist }

// fileError says what is wrong with one file, without repeating its folder.
func fileError(name string, err error) error {
	if e, ok := errors.AsType[*fs.PathError](err); ok {
		err = e.Err
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, fs.ErrNotExist):
		return missingFile(name)
	}
	return fmt.Errorf("%s: %w", name, err)
}

func readJSON(dir, name string, into any) error {
	data, err := readText(dir, name)
	if err != nil {
		return err
	}
	return fileError(name, json.Unmarshal(data, into))
}

// readOptional is readJSON for a file that may be absent.
func readOptional(dir, name string, into any) error {
	if err := readJSON(dir, name, into); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
