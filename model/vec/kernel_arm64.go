//go:build go1.27

package vec

func native() []*Kernel {
	return []*Kernel{{
		Name: "neon",
		bits: bitsNEON, uniforms: uniformsNEON, normals: normalsNEON,
		mul: mulNEON, mulAdd: mulAddNEON, sparseMulAdd: entryByEntry(mulAddNEON),
		products: productsNEON, addProducts: addProductsNEON, subProducts: subProductsNEON,
		centre: centreNEON, comoments: comomentsNEON,
		draw: drawGo, drawEven: drawEvenGo,
		affine: affineNEON, gather: gatherNEON, randomMaps: randomMapsNEON,
		dots: dotsNEON, addRows: addRowsNEON, squaredNorms: squaredNormsGo,
		sparseDots: sparseDotsGo, addSparseRows: addSparseRowsGo,
		rankOnes: rankOnesNEON, chainedRankOnes: chainedRankOnesNEON, points: pointsGo,
	}}
}

// The functions of kernel_arm64.s.

func bitsNEON(dst []Words, streams *Streams)
func uniformsNEON(dst []Row, src []Words, mask uint64, middle float64)
func normalsNEON(dst []Row, src []Words)
func mulNEON(dst []Row, a []float64, src []Row)
func mulAddNEON(dst []Row, a []float64, src []Row)
func productsNEON(dst []Row, x *Row, y []Row)
func addProductsNEON(dst []Row, x *Row, y []Row)
func subProductsNEON(dst []Row, x *Row, y []Row)
func centreNEON(parts *Parts, x []float64, c float64)
func comomentsNEON(parts *Parts, x, y []float64)
func affineNEON(args *AffineArgs, picks *Indices)
func gatherNEON(dst []Row, weight float64, table []float64, width int, picks *Indices)
func randomMapsNEON(images, pointImages, maps []float64, mask uint64, random *Words, src []Row, point []float64)
func dotsNEON(dst *Row, x, rows []float64, picks *Indices)
func addRowsNEON(x []float64, c *Row, rows []float64, picks *Indices)
func rankOnesNEON(r *RankOneArgs, first, end int)
func chainedRankOnesNEON(r *RankOneArgs, first, end int)
