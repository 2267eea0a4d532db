package algo

// higherFactors are the difficulty factors, above yiimp's, that NOMP and Miningcore use for an algorithm.
var higherFactors = map[string][]float64{
	"blake": {256}, "blakecoin": {256}, "vanilla": {256}, "keccak": {256},
	"groestl": {4096}, "myr-gr": {256, 4096}, "x16rv2": {4096},
}

// HigherFactors lists, in rising order, the factors at which some pools take easier shares than DifficultyFactor says.
func (a *Algorithm) HigherFactors() []float64 { return higherFactors[a.Name] }
